package dev.antiphon.media.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.testing.Prerequisites;
import java.util.List;
import org.junit.jupiter.api.Test;

class LibopusTest extends OpusSuite {
  @Override
  OpusCodec codec() {
    Prerequisites.require(OpusCodec.libopus().isPresent(), "libopus");
    return OpusCodec.libopus().orElseThrow();
  }

  @Test
  void isPreferredAndNamesItsVersion() {
    assertThat(OpusCodec.best()).isSameAs(codec());
    assertThat(codec().name()).startsWith("libopus ");
  }

  @Test
  void agreesWithConcentusOnPacketsFromEither() throws Exception {
    short[] tone = Signals.tone(400, 24_000, 12_000);
    for (List<byte[]> packets :
        List.of(
            encode(codec(), tone),
            encode(OpusCodec.concentus(), tone),
            Streams.packets(Streams.fixture("300hz-hybrid.opus")))) {
      short[] portable = decode(OpusCodec.concentus(), packets, 48_000);
      assertThat(Signals.snr(decode(codec(), packets, 48_000), portable)).isGreaterThan(45);
    }
  }

  @Test
  void freedMemoryIsNeitherUsedNorFreedAgain() {
    OpusCodec.Decoder decoder = codec().decoder(16_000);
    decoder.close();
    decoder.close();
    assertThatThrownBy(decoder::reset).hasMessage("The Opus codec is closed");
  }
}
