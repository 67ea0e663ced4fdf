package dev.antiphon.internal.call.stages.service;

import static dev.antiphon.media.AudioFormat.Encoding.PCM;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.internal.limits.HeapShare;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.providers.testing.doubao.Tones;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WaitingAudioTest {
  private static final byte[] SOUND = Tones.pcm(1, 24_000, 100);
  private static final byte[] SILENCE = new byte[SOUND.length];

  private final HeldAudio held = new HeldAudio(HeapShare.OF_THIS_JVM.forNobody());
  private long nowNanos;

  @AfterEach
  void close() {
    held.close();
  }

  private void append(byte[] tenthOfASecond, int times, long everyMillis) {
    for (int i = 0; i < times; i++) {
      nowNanos += everyMillis * 1_000_000;
      held.add(new HeldAudio.Piece(tenthOfASecond, 100_000, nowNanos), PCM);
    }
  }

  @Test
  void anOpenMicrophoneKeepsLittleSilenceAndItsLastTenSecondsOfSound() {
    append(SILENCE, 300, 100);
    assertThat(held.micros()).isEqualTo(600_000);
    append(SOUND, 10, 100);
    append(SILENCE, 20, 100);
    assertThat(held.micros()).isEqualTo(3_500_000);
    append(SOUND, 300, 100);
    assertThat(held.micros()).isEqualTo(10_100_000);
  }

  @Test
  void aRecordingStaysWholeUpToTheLimit() {
    append(SOUND, 3_000, 0);
    assertThat(held.micros()).isEqualTo(300_000_000);
    assertThatThrownBy(() -> append(SOUND, 1_000, 0)).hasMessageContaining("16 MiB");
  }

  @Test
  void aRingCountsItsAudioUntilItCanNoLongerGiveItAgain() throws InterruptedException {
    var ring = new TimedRing(256);
    Chunk route = Chunk.route("in", Chunk.Role.USER, "", "");
    for (int i = 0; i < 200; i++) {
      ring.write(route.audio(AudioFormat.pcm(24_000), SOUND), 0, Duration.ZERO);
    }
    assertThat(ring.audioBytes()).isEqualTo(200L * SOUND.length);

    for (int i = 0; i < 200; i++) {
      assertThat(ring.next()).isNotNull();
    }

    assertThat(ring.audioBytes()).isEqualTo(128L * SOUND.length);
  }

  @Test
  void aTransformThatResumesIsToldWhenItsAudioArrived() throws InterruptedException {
    var ring = new TimedRing(4);
    var view = new ResumedInput(ring, false, false, _ -> {});
    Chunk route = Chunk.route("in", Chunk.Role.USER, "", "");
    for (long time = 0; time < 10; time += 2) {
      ring.write(route.audio(AudioFormat.pcm(24_000), SOUND), time, Duration.ZERO);
      ring.write(route.audio(AudioFormat.pcm(24_000), SOUND), time + 1, Duration.ZERO);
      for (int i = 0; i < 2; i++) {
        assertThat(view.next()).isNotNull();
        assertThat(view.arrivalNanos()).isEqualTo(time + i);
      }
    }
  }
}
