package dev.antiphon.internal.cli.dial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.codec.AudioDecoder;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

class ReplyPlayerTest {
  @Test
  void keepsTheEndOfAReplyThatIsResampled() throws Exception {
    try (var player = new ReplyPlayer(AudioDecoder.open(TelephoneLine.FORMAT, SpeechClip.RATE))) {
      player.play(ByteBuffer.allocate(8_000), 0);

      assertThat(player.heard().remaining()).isEqualTo(SpeechClip.RATE);
    }
  }
}
