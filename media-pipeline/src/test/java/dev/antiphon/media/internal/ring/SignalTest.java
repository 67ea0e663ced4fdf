package dev.antiphon.media.internal.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.testing.Background;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SignalTest {
  private final Signal signal = new Signal();

  @Test
  void wakesAreRememberedAsOne() throws Exception {
    signal.wake();
    signal.wake();
    assertThat(signal.awaitUntil(System.nanoTime())).isTrue();
    assertThat(signal.awaitUntil(System.nanoTime())).isFalse();
  }

  @Test
  void aScheduledWakeComesAtItsDeadline() throws Exception {
    long deadline = System.nanoTime() + 5_000_000;
    var _ = signal.wakeAt(deadline);
    assertThat(signal.awaitUntil(Background.deadline())).isTrue();
    assertThat(System.nanoTime() - deadline).isNotNegative();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWaitEndsAtItsDeadlineAndNotAtAStrayUnpark(boolean virtual) throws Exception {
    long deadline = System.nanoTime() + 20_000_000;
    var waiter =
        new Background<>(
            virtual,
            () -> {
              LockSupport.unpark(Thread.currentThread());
              return signal.awaitUntil(deadline);
            });
    assertThat(waiter.result()).isFalse();
    assertThat(System.nanoTime() - deadline).isNotNegative();
  }

  @Test
  void anotherThreadMayWaitAfterAnInterrupt() throws Exception {
    var first = Background.blocked(() -> signal.awaitUntil(Background.deadline()));
    first.interrupt();
    assertThatThrownBy(first::result).hasCauseInstanceOf(InterruptedException.class);
    var second = Background.blocked(() -> signal.awaitUntil(Background.deadline()));
    signal.wake();
    assertThat(second.result()).isTrue();
  }

  /// Each side waits for the other every round, so one lost wake stops both.
  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, false"})
  void noWakeIsLostBetweenTwoThreadsThatAlternate(boolean firstVirtual, boolean secondVirtual)
      throws Exception {
    var back = new Signal();
    var first = new Background<>(firstVirtual, () -> rally(signal, back));
    var second = new Background<>(secondVirtual, () -> rally(back, signal));
    signal.wake();
    assertThat(List.of(first.result(), second.result())).containsOnly(5_000);
  }

  private static int rally(Signal mine, Signal theirs) throws InterruptedException {
    int hits = 0;
    for (; hits < 5_000 && mine.awaitUntil(Background.deadline()); hits++) {
      theirs.wake();
    }
    return hits;
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theWaiterSeesTheWorkOfManyWakers(boolean virtual) throws Exception {
    var work = new AtomicInteger();
    var waiter =
        new Background<>(
            virtual,
            () -> {
              while (work.get() < 80_000) {
                signal.await();
              }
              return work.get();
            });
    for (int waker = 0; waker < 4; waker++) {
      (waker < 2 ? Thread.ofVirtual() : Thread.ofPlatform())
          .start(
              () -> {
                for (int i = 0; i < 20_000; i++) {
                  work.incrementAndGet();
                  signal.wake();
                }
              });
    }
    assertThat(waiter.result()).isEqualTo(80_000);
  }
}
