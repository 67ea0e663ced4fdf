package dev.antiphon.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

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
    assertThat(Capacity.of(400, cores, heapMib << 20, descriptors)).isEqualTo(calls);
  }

  @ParameterizedTest
  @CsvSource({"true, false, 400", "false, false, 200", "true, true, 200", "false, true, 100"})
  void aCoreTakesFewerCallsThatAreSpeechToSpeechOrRecorded(
      boolean cascade, boolean recorded, int calls) {
    assertThat(Capacity.perCore(cascade, recorded)).isEqualTo(calls);
  }
}
