package dev.antiphon.internal.limits;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapWatchTest {
  /// Looks full until it is collected. Its sizes are in percent of what is safe.
  private static final class SimulatedHeap extends Heap {
    private final long liveBytes;
    private volatile int collections;

    SimulatedHeap(int livePercent) {
      liveBytes = safeBytes / 100 * livePercent;
    }

    @Override
    long survivedBytes() {
      return collections == 0 ? criticalBytes : liveBytes;
    }

    @Override
    long keptBytes() {
      return liveBytes;
    }

    @Override
    synchronized long collect() {
      collections = collections + 1;
      return liveBytes;
    }

    @Override
    long collections() {
      return collections;
    }
  }

  @Test
  void theServersOwnMemoryIsNotTakenForWhatASecondCallWouldAdd() {
    try (var watch = new HeapWatch(new SimulatedHeap(60), () -> 1, _ -> {})) {
      assertThat(watch.hasRoom()).isTrue();
    }
  }

  @Test
  void aHeapThatIsFullOfLiveDataHasNoRoom() {
    try (var watch = new HeapWatch(new SimulatedHeap(101), () -> 100, _ -> {})) {
      assertThat(watch.hasRoom()).isFalse();
    }
  }
}
