package dev.antiphon.media.internal.pacing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.ring.Signal;
import java.util.ArrayList;
import java.util.Random;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PacingTest {

  @Test
  void theClockStopsWhileTheListenerIsStarved() {
    var clock = new PlayoutClock();
    clock.send(100, 0);
    assertThat(clock.played(40)).isEqualTo(40);
    assertThat(clock.played(900)).isEqualTo(100);
    clock.send(100, 1_000);
    assertThat(clock.played(1_030)).isEqualTo(130);
  }

  @Test
  void aFrozenListenerKeepsItsAudioAndAClearedOneDropsIt() {
    var clock = new PlayoutClock();
    clock.send(200, 0);
    clock.freeze(true, 50);
    assertThat(clock.played(500)).isEqualTo(50);
    clock.freeze(false, 600);
    assertThat(clock.played(620)).isEqualTo(70);
    clock.clear(630);
    assertThat(clock.sent()).isEqualTo(80);
    assertThat(clock.lead(630)).isZero();
  }

  @Test
  void everyAlarmRingsAndNoneEarly() throws Exception {
    try (var ticker = new Ticker(100);
        var threads = java.util.concurrent.Executors.newVirtualThreadPerTaskExecutor()) {
      var earliest = new ArrayList<Future<Long>>();
      for (int seed = 0; seed < 100; seed++) {
        var random = new Random(seed);
        earliest.add(threads.submit(() -> leastLateness(ticker, random)));
      }
      for (Future<Long> lateness : earliest) {
        assertThat(lateness.get(30, TimeUnit.SECONDS)).isNotNegative();
      }
    }
  }

  private static long leastLateness(Ticker ticker, Random random) throws InterruptedException {
    Ticker.Alarm alarm = ticker.alarm(new Signal());
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 4; i++) {
      // From the past to more than one turn of the wheel ahead.
      long due = System.nanoTime() + (random.nextInt(350) - 30) * 1_000_000L;
      alarm.awaitUntil(due);
      least = Math.min(least, System.nanoTime() - due);
    }
    return least;
  }
}
