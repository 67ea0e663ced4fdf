package dev.antiphon.internal.cli.dial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.AudioDecoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EarpieceTest {
  private static final long MILLI = 1_000_000;

  private final Earpiece earpiece;
  private final long start;

  EarpieceTest() throws IOException {
    earpiece = new Earpiece(AudioDecoder.open(AudioFormat.pcm(Remark.RATE), Remark.RATE));
    start = System.nanoTime();
  }

  @AfterEach
  void close() throws IOException {
    earpiece.close();
  }

  private void arrives100Millis(long atMillis) throws InterruptedException {
    earpiece.play(new Line.Packet(ByteBuffer.allocate(Remark.RATE / 5), at(atMillis)));
  }

  private long at(long millis) {
    return start + millis * MILLI;
  }

  @Test
  void theClockStopsWhileStarvedOrPaused() throws InterruptedException {
    arrives100Millis(0);
    assertThat(earpiece.playedMillis(at(400))).isEqualTo(100);

    arrives100Millis(500);
    earpiece.pause(at(530));
    assertThat(earpiece.playedMillis(at(900))).isEqualTo(130);

    earpiece.resume(at(1000));
    assertThat(earpiece.isPlaying(at(1060))).isTrue();
    assertThat(earpiece.isPlaying(at(1070))).isFalse();
  }

  @Test
  void clearedAudioWasNeverHeard() throws Exception {
    arrives100Millis(0);
    earpiece.clear(at(40));

    assertThat(earpiece.heard().remaining()).isEqualTo(Remark.RATE * 40 / 1000);
  }
}
