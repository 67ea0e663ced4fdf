package dev.antiphon.internal.cli.dial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.AudioDecoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ReplyPlayerTest {
  private static final long MILLI = 1_000_000;

  private final ReplyPlayer player;
  private final long start;

  ReplyPlayerTest() throws IOException {
    player = new ReplyPlayer(AudioDecoder.open(AudioFormat.pcm(SpeechClip.RATE), SpeechClip.RATE));
    start = System.nanoTime();
  }

  @AfterEach
  void close() throws IOException {
    player.close();
  }

  private void arrives100Millis(long atMillis) throws InterruptedException {
    player.play(ByteBuffer.allocate(SpeechClip.RATE / 5), at(atMillis));
  }

  private long at(long millis) {
    return start + millis * MILLI;
  }

  @Test
  void theClockStopsWhileStarvedOrPaused() throws InterruptedException {
    arrives100Millis(0);
    assertThat(player.playedMillis(at(400))).isEqualTo(100);

    arrives100Millis(500);
    player.setPaused(true, at(530));
    assertThat(player.playedMillis(at(900))).isEqualTo(130);

    player.setPaused(false, at(1000));
    assertThat(player.isPlaying(at(1060))).isTrue();
    assertThat(player.isPlaying(at(1070))).isFalse();
  }

  @Test
  void clearedAudioWasNeverHeard() throws Exception {
    arrives100Millis(0);
    player.clear(at(40));

    assertThat(player.heard().remaining()).isEqualTo(SpeechClip.RATE * 40 / 1000);
  }
}
