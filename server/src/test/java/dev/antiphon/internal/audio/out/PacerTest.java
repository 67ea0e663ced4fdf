package dev.antiphon.internal.audio.out;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PacerTest {
  private static final long MS = 1_000_000;

  private final FramePool frames = new FramePool(1);
  private final Frame frame = frames.acquire();
  private final Pacer pacer = new Pacer(Duration.ofMillis(200));

  @BeforeEach
  void stamp() {
    frame.stamp(20_000, pacer.epoch.current());
  }

  private int burst(long nowMillis) {
    int sent = 0;
    while (pacer.admit(frame, nowMillis * MS) == Pacer.SEND) {
      sent++;
    }
    return sent;
  }

  @Test
  void aListenerRunsDryOnlyAfterItsLeadAndNotByAPause() {
    burst(0);
    pacer.admit(frame, 199 * MS);
    assertThat(pacer.ranDry).isFalse();
    pacer.admit(frame, 221 * MS);
    assertThat(pacer.ranDry).isTrue();
    pacer.pause(true, false);
    pacer.pause(false, false);
    pacer.admit(frame, System.nanoTime() + 1000 * MS);
    assertThat(pacer.ranDry).isFalse();
  }

  @Test
  void sendsTheLeadAtOnceAndThenSixtyMillisecondsAtATime() {
    assertThat(burst(0)).isEqualTo(10);
    assertThat(pacer.admit(frame, 0)).isEqualTo(60 * MS);
    assertThat(burst(60)).isEqualTo(3);
    assertThat(burst(127)).isEqualTo(3);
    assertThat(pacer.admit(frame, 127 * MS)).isEqualTo(53 * MS);
  }

  @Test
  void aStallIsNotMadeUpWithMoreThanTheLead() {
    burst(0);
    assertThat(burst(5_000)).isEqualTo(10);
  }

  @Test
  void aPauseHoldsAFrameAndAStopDropsIt() {
    pacer.pause(true, false);
    assertThat(pacer.admit(frame, 0)).isEqualTo(Pacer.PAUSED);
    pacer.stop();
    assertThat(pacer.admit(frame, 0)).isEqualTo(Pacer.DROP);
  }
}
