package dev.antiphon.media.internal.codec;

import static dev.antiphon.media.internal.codec.Signals.noise;
import static dev.antiphon.media.internal.codec.Signals.snr;
import static dev.antiphon.media.internal.codec.Signals.tone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.AudioFormat.Encoding;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RawAudioTest {
  private static byte[] encode(AudioFormat format, short[] pcm, int count, int expectedMicros) {
    try (var frames = new FramePool(1);
        var encoder = FrameEncoder.open(format, OpusCodec.concentus())) {
      Frame frame = frames.acquire();
      assertThat(encoder.encode(pcm, count, frame)).isEqualTo(expectedMicros);
      var bytes = new byte[frame.length()];
      frame.copyTo(bytes, 0);
      frame.release();
      return bytes;
    }
  }

  @ParameterizedTest
  @CsvSource({"PCM, 24000, 1", "PCM, 44100, 2", "PCM, 16000, 1", "PCMU, 8000, 1", "PCMA, 8000, 2"})
  void cutsMakeNoDifference(Encoding encoding, int rate, int channels) throws Exception {
    byte[] bytes = Streams.random(rate, 9_600);
    var decoder = AudioDecoder.open(new AudioFormat(encoding, rate, channels), 16_000);
    short[] whole = Streams.decode(decoder, bytes, bytes.length);
    assertThat(whole).isNotEmpty();
    for (int size : new int[] {1, 3, 641, 4_001}) {
      assertThat(Streams.decode(decoder, bytes, size)).isEqualTo(whole);
    }
  }

  @Test
  void stereoIsAveraged() throws Exception {
    var decoder = AudioDecoder.open(new AudioFormat(Encoding.PCM, 16_000, 2), 16_000);
    byte[] bytes = Pcm.toBytes(new short[] {100, 300, -32768, -32768, 32767, 32767}, 0, 6);
    assertThat(Streams.decode(decoder, bytes, 5)).containsExactly(200, -32768, 32767);
  }

  @Test
  void halfASampleDoesNotShiftTheNextStream() throws Exception {
    var decoder = AudioDecoder.open(AudioFormat.pcm(16_000), 16_000);
    assertThat(Streams.decode(decoder, new byte[] {1, 2, 3}, 3)).containsExactly(0x0201);
    assertThat(Streams.decode(decoder, new byte[] {4, 5}, 2)).containsExactly(0x0504);
    assertThatThrownBy(() -> Pcm.toSamples(new byte[3])).hasMessageContaining("odd byte count");
  }

  @ParameterizedTest
  @CsvSource({
    "MU_LAW, 0xff, 0",
    "MU_LAW, 0x80, 32124",
    "MU_LAW, 0x00, -32124",
    "MU_LAW, 0xef, 132",
    "A_LAW, 0xd5, 8",
    "A_LAW, 0x55, -8",
    "A_LAW, 0xaa, 32256",
    "A_LAW, 0x2a, -32256"
  })
  void g711MatchesTheStandard(G711 law, int code, short sample) {
    assertThat(law.decode((byte) code)).isEqualTo(sample);
    assertThat(law.encode(sample)).isEqualTo((byte) code);
  }

  @ParameterizedTest
  @EnumSource
  void g711KeepsEverySampleWithinHalfAStep(G711 law) {
    assertThat(
            IntStream.rangeClosed(Short.MIN_VALUE, Short.MAX_VALUE)
                .filter(
                    x -> Math.abs(law.decode(law.encode((short) x)) - x) > 8 + Math.abs(x) / 32))
        .isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"PCMU", "PCMA"})
  void g711RoundTrips(Encoding encoding) throws Exception {
    short[] tone = tone(440, 8_000, 160);
    byte[] bytes = encode(AudioFormat.of(encoding), tone, 160, 20_000);
    assertThat(snr(tone, Streams.decode(encoding, 8_000, bytes))).isGreaterThan(33);
  }

  @ParameterizedTest
  @CsvSource({"48000, 960, 20000", "11025, 220, 19955", "24000, 7, 292"})
  void pcmFramesAreExactAndNeverPadded(int rate, int count, int micros) {
    short[] pcm = noise(1, 960);
    assertThat(encode(AudioFormat.pcm(rate), pcm, count, micros))
        .isEqualTo(Pcm.toBytes(pcm, 0, count));
  }

  @ParameterizedTest
  @ValueSource(strings = {"audio/mpeg", "audio/pcm; rate=96000", "audio/pcm; channels=2"})
  void refusesOutputFormatsThatItCannotFrame(String type) {
    assertThatThrownBy(() -> FrameEncoder.open(AudioFormat.parse(type), OpusCodec.concentus()))
        .hasMessageStartingWith("Output must be");
  }
}
