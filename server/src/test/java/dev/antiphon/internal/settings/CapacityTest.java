package dev.antiphon.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CapacityTest {
  @ParameterizedTest
  @CsvSource({"1, 6144, 400", "8, 6144, 3200", "8, 256, 208", "1, 32, 1", "512, 900000, 100000"})
  void theDefaultFollowsTheCoresOrTheHeapWhicheverIsScarcer(int cores, long heapMib, int calls) {
    assertThat(Capacity.of(cores, heapMib << 20)).isEqualTo(calls);
  }
}
