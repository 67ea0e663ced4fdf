package dev.antiphon.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapacityTest {
  @ParameterizedTest
  @CsvSource({
    "1, 6144, 65536, 400",
    "8, 6144, 65536, 3200",
    "8, 256, 65536, 208",
    "8, 6144, 1024, 204",
    "1, 32, 65536, 1",
    "512, 900000, 1048576, 100000"
  })
  void theDefaultFollowsWhateverIsScarcest(int cores, long heapMib, long descriptors, int calls) {
    assertThat(Capacity.of(true, cores, heapMib << 20, descriptors)).isEqualTo(calls);
  }

  @Test
  void aSpeechToSpeechServiceGetsFewerCallsOnACore() {
    assertThat(Capacity.of(false, 2, 6144L << 20, 65536)).isEqualTo(400);
  }
}
