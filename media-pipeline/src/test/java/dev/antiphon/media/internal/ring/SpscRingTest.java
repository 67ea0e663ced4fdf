package dev.antiphon.media.internal.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.testing.Background;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpscRingTest {
  private static SpscRing<Integer> full(int capacity) {
    var ring = new SpscRing<Integer>(capacity);
    for (int i = 0; i < capacity; i++) {
      assertThat(ring.offer(i)).isTrue();
    }
    assertThat(ring.offer(-1)).isFalse();
    return ring;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 6})
  void refusesACapacityThatItWouldRound(int capacity) {
    assertThatThrownBy(() -> new SpscRing<>(capacity)).hasMessageContaining("power of two");
  }

  @Test
  void theProducerIsWokenOnceHalfIsFree() throws Exception {
    SpscRing<Integer> ring = full(8);
    var producer = Background.blocked(() -> ring.awaitRoom(never()));
    for (int i = 0; i < 4; i++) {
      assertThat(ring.peek()).isEqualTo(i);
      assertThat(ring.poll()).isEqualTo(i);
    }
    assertThat(producer.result()).isTrue();
  }

  @Test
  void aSlowConsumerIsNotTakenForAStoppedOne() throws Exception {
    SpscRing<Integer> ring = full(64);
    assertThat(ring.awaitRoom(System.nanoTime())).isFalse();
    ring.poll();
    assertThat(ring.awaitRoom(System.nanoTime())).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"true, true, 4", "true, false, 64", "false, true, 64", "false, false, 4"})
  void everythingArrivesOnceAndInOrder(boolean virtualIn, boolean virtualOut, int capacity)
      throws Exception {
    int total = 2_500 * capacity;
    var ring = new SpscRing<Integer>(capacity);
    var arrived = new Signal();
    var producer =
        new Background<>(
            virtualIn,
            () -> {
              for (int i = 0; i < total; i++) {
                while (!ring.offer(i)) {
                  ring.awaitRoom(never());
                }
                arrived.wake();
              }
              return total;
            });
    var consumer =
        new Background<>(
            virtualOut,
            () -> {
              int count = 0;
              while (count < total) {
                Integer next = ring.poll();
                if (next == null) {
                  arrived.await();
                } else if (next != count++) {
                  return -next;
                }
              }
              return count;
            });
    assertThat(consumer.result()).isEqualTo(producer.result());
    assertThat(ring.poll()).isNull();
  }

  /// Later than the test gives up, so that a time-out cannot hide a lost wake.
  private static long never() {
    return Background.deadline() + Background.PATIENCE.toNanos();
  }
}
