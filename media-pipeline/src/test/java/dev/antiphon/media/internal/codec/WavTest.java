package dev.antiphon.media.internal.codec;

import static dev.antiphon.media.AudioFormat.Encoding.WAV;
import static dev.antiphon.media.internal.codec.Streams.decode;
import static dev.antiphon.media.internal.codec.Streams.fixture;
import static dev.antiphon.media.internal.codec.Streams.join;
import static dev.antiphon.media.internal.codec.Streams.latin1;
import static dev.antiphon.media.internal.codec.Streams.littleEndian;
import static dev.antiphon.media.internal.codec.Streams.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.AudioFormat;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole heap array.
class WavTest {
  private static final short[] TONE = Signals.tone(440, 16_000, 801);
  private static final byte[] SAMPLES = Pcm.toBytes(TONE, 0, TONE.length);
  private static final byte[] PLAIN = format(1, 16, 1, 16_000);

  private static byte[] chunk(String name, byte[] body) {
    return join(header(name, body.length), body, new byte[body.length % 2]);
  }

  private static byte[] header(String name, long size) {
    return littleEndian(8).put(latin1(name)).putInt((int) size).array();
  }

  private static byte[] wav(byte[]... chunks) {
    return chunk("RIFF", join(latin1("WAVE"), join(chunks)));
  }

  private static ByteBuffer fields(int size, int tag, int bits, int channels, int rate) {
    int block = bits / 8 * channels;
    var fields = littleEndian(size).putShort((short) tag).putShort((short) channels).putInt(rate);
    return fields.putInt(rate * block).putShort((short) block).putShort((short) bits);
  }

  private static byte[] format(int tag, int bits, int channels, int rate) {
    return chunk("fmt ", fields(18, tag, bits, channels, rate).array());
  }

  private static byte[] extensible(int tag, int bits, int channels) {
    return chunk("fmt ", fields(40, 0xfffe, bits, channels, 16_000).putInt(24, tag).array());
  }

  /// Decodes whole and a byte at a time, which must agree.
  private static short[] heard(byte[] file) throws InterruptedException {
    var decoder = AudioDecoder.open(AudioFormat.of(WAV), 16_000);
    short[] whole = decode(decoder, file, file.length);
    assertThat(decode(decoder, file, 1)).isEqualTo(whole);
    return whole;
  }

  @ParameterizedTest
  @CsvSource({
    "1, 8, 1, 33", "1, 16, 2, 200", "1, 24, 2, 200", "1, 32, 6, 200",
    "3, 32, 2, 200", "3, 64, 1, 200", "6, 8, 1, 33", "7, 8, 1, 33"
  })
  void readsEverySampleType(int tag, int bits, int channels, double minSnr) throws Exception {
    var data = littleEndian(TONE.length * channels * bits / 8);
    for (short sample : TONE) {
      for (int channel = 0; channel < channels; channel++) {
        switch (tag + "/" + bits) {
          case "1/8" -> data.put((byte) ((sample >> 8) + 128));
          case "3/32" -> data.putFloat(sample / 32768f);
          case "3/64" -> data.putDouble(sample / 32768.0);
          case "6/8" -> data.put(G711.A_LAW.encode(sample));
          case "7/8" -> data.put(G711.MU_LAW.encode(sample));
          default -> data.put(new byte[bits / 8 - 2]).putShort(sample);
        }
      }
    }
    byte[] samples = chunk("data", data.array());
    short[] plain = heard(wav(format(tag, bits, channels, 16_000), samples));
    assertThat(Signals.snr(TONE, plain)).isGreaterThan(minSnr);
    assertThat(heard(wav(extensible(tag, bits, channels), samples))).isEqualTo(plain);
  }

  @Test
  void floatsOutOfRangeClip() throws Exception {
    var data = littleEndian(12).putFloat(9).putFloat(Float.NEGATIVE_INFINITY).putFloat(Float.NaN);
    assertThat(heard(wav(format(3, 32, 1, 16_000), chunk("data", data.array()))))
        .containsExactly(32767, -32768, 0);
  }

  @Test
  void otherChunksAreNotPlayed() throws Exception {
    byte[] odd = chunk("LIST", random(1, 33));
    byte[] unpadded = join(header("note", 3), new byte[3]);
    byte[] empty = chunk("JUNK", new byte[0]);
    assertThat(heard(wav(empty, odd, PLAIN, unpadded, chunk("data", SAMPLES), odd)))
        .isEqualTo(TONE);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 0xffffffffL, 0x7fffffff, 0x7ffff000, 1_000_000})
  void aStreamingHeaderPlaysToTheEnd(long size) throws Exception {
    byte[] file = join(header("RIFF", size), latin1("WAVE"), PLAIN, header("data", size), SAMPLES);
    assertThat(heard(file)).isEqualTo(TONE);
  }

  @Test
  void filesOfDifferentRatesMayFollowEachOther() throws Exception {
    byte[] second = Wav.encode(Signals.tone(440, 24_000, 999), 900, 24_000);
    assertThat(heard(second)).hasSize(600);
    assertThat(heard(join(Wav.encode(TONE, TONE.length, 16_000), second)))
        .isEqualTo(Signals.join(TONE, heard(second)));
  }

  @Test
  void writesTheCanonicalHeader() {
    byte[] format = chunk("fmt ", fields(16, 1, 16, 1, 16_000).array());
    assertThat(Wav.encode(TONE, TONE.length, 16_000))
        .isEqualTo(wav(format, chunk("data", SAMPLES)));
  }

  @Test
  void refusalsNameTheCause() {
    Map.of(
            "holds ADPCM", wav(format(0x11, 4, 1, 8_000)),
            "holds 64-bit PCM", wav(format(1, 64, 1, 8_000)),
            "4000 Hz", wav(format(1, 16, 1, 4_000)),
            "no channels", wav(format(1, 16, 0, 8_000)),
            "too short", wav(chunk("fmt ", new byte[6])),
            "no format chunk", wav(chunk("data", SAMPLES)),
            "ends before its samples", Arrays.copyOf(wav(PLAIN), 30),
            "not WAV but MP3", fixture("1000hz-16k.mp3"))
        .forEach(
            (cause, file) ->
                assertThatThrownBy(() -> heard(file))
                    .isInstanceOf(BadAudioException.class)
                    .hasMessageContaining(cause));
  }

  @Test
  void aRefusedStreamStaysRefusedUntilItIsFinished() throws Exception {
    var decoder = AudioDecoder.open(AudioFormat.of(WAV), 16_000);
    byte[] good = Wav.encode(TONE, TONE.length, 16_000);
    assertThatThrownBy(() -> decode(decoder, new byte[20], 20)).hasMessageContaining("not WAV");
    assertThatThrownBy(() -> decode(decoder, good, 20)).hasMessageContaining("not WAV");
    decoder.finish(new Collected());
    assertThat(decode(decoder, new byte[0], 1)).isEmpty();
    assertThat(decode(decoder, good, 20)).isEqualTo(TONE);
  }
}
