package dev.antiphon.media.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.AudioFormat.Encoding;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DamagedInputTest {
  static Stream<Object[]> files() {
    return Stream.of(
        new Object[] {Encoding.WAV, Wav.encode(Signals.noise(1, 40), 40, 16_000)},
        new Object[] {Encoding.MP3, Streams.fixture("440hz-44k-stereo.mp3")},
        new Object[] {Encoding.MP3, Streams.fixture("1000hz-8k-bare.mp3")},
        new Object[] {Encoding.OGG_OPUS, Streams.fixture("300hz-hybrid.opus")});
  }

  /// Any exception but [BadAudioException] fails the test.
  @ParameterizedTest(name = "{0}")
  @MethodSource("files")
  void givesTheSameAudioOrRefusalHoweverItIsCut(Encoding encoding, byte[] file) throws Exception {
    var random = new Random(file.length);
    try (var decoder = AudioDecoder.open(AudioFormat.of(encoding), 16_000)) {
      short[] clean = Streams.decode(decoder, file, file.length);
      for (int round = 0; round < 200; round++) {
        int length = round % 3 == 0 ? 1 + random.nextInt(file.length) : file.length;
        byte[] damaged = Arrays.copyOf(file, length);
        for (int hits = random.nextInt(12); hits > 0; hits--) {
          damaged[random.nextInt(length)] = (byte) random.nextInt();
        }
        assertThat(outcome(decoder, damaged, 1 + random.nextInt(50)))
            .as("round %d", round)
            .isEqualTo(outcome(decoder, damaged, length));
      }
      assertThat(Streams.decode(decoder, file, file.length)).isEqualTo(clean);
    }
  }

  private static Object outcome(AudioDecoder decoder, byte[] bytes, int chunk)
      throws InterruptedException {
    try {
      return Streams.decode(decoder, bytes, chunk);
    } catch (BadAudioException e) {
      decoder.finish(new Collected());
      return e.getMessage();
    }
  }
}
