package dev.antiphon.media.internal.codec;

import static dev.antiphon.media.AudioFormat.Encoding.MP3;
import static dev.antiphon.media.internal.codec.Signals.snr;
import static dev.antiphon.media.internal.codec.Signals.tone;
import static dev.antiphon.media.internal.codec.Streams.decode;
import static dev.antiphon.media.internal.codec.Streams.fixture;
import static dev.antiphon.media.internal.codec.Streams.id3v2;
import static dev.antiphon.media.internal.codec.Streams.join;
import static dev.antiphon.media.internal.codec.Streams.latin1;
import static dev.antiphon.media.internal.codec.Streams.littleEndian;
import static dev.antiphon.media.internal.codec.Streams.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.testing.Prerequisites;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Mp3Test {
  private static final byte[] STEREO = fixture("440hz-44k-stereo.mp3");
  private static final byte[] MONO = fixture("1000hz-16k.mp3");
  private static final byte[] BARE = fixture("1000hz-8k-bare.mp3");

  private static short[] heard(byte[]... parts) throws InterruptedException {
    byte[] stream = join(parts);
    var decoder = AudioDecoder.open(AudioFormat.of(MP3), 16_000);
    short[] whole = decode(decoder, stream, stream.length);
    assertThat(decode(decoder, stream, 1)).isEqualTo(whole);
    return whole;
  }

  private static byte[] apeTag(int itemBytes, int flags) {
    byte[] fields = littleEndian(24).putInt(2_000).putInt(itemBytes + 32).putInt(12, flags).array();
    return join(latin1("APETAGEX"), fields);
  }

  @ParameterizedTest
  @CsvSource({"l3-compl, 48000, 1", "l3-hecommon, 44100, 2", "M2L3_compl24, 24000, 1"})
  void matchesTheConformanceOutput(String name, int rate, int channels) throws Exception {
    byte[] mp3 = Files.readAllBytes(Prerequisites.outsideData("mp3/" + name + ".mp3"));
    byte[] pcm = Files.readAllBytes(Prerequisites.outsideData("mp3/" + name + ".pcm"));
    var reference = new AudioFormat(AudioFormat.Encoding.PCM, rate, channels);
    short[] expected = decode(AudioDecoder.open(reference, rate), pcm, pcm.length);
    short[] actual = decode(MP3, rate, mp3);
    // One reference leaves out the last frame.
    assertThat(actual.length - expected.length).isIn(0, 1_152);
    int worst =
        IntStream.range(0, expected.length)
            .map(i -> Math.abs(expected[i] - actual[i]))
            .max()
            .orElseThrow();
    assertThat(worst).isLessThanOrEqualTo(1);
  }

  @Test
  void theEncodersDelayAndPaddingAreTrimmed() throws Exception {
    assertThat(snr(tone(440, 16_000, 4_000), heard(STEREO))).isGreaterThan(20);
    assertThat(snr(tone(1_000, 16_000, 4_000), heard(MONO))).isGreaterThan(20);
  }

  @Test
  void aFileWithNoTagOrInfoFramePlaysWhole() throws Exception {
    short[] heard = heard(BARE);
    assertThat(heard).hasSize(BARE.length / 144 * 576 * 2);
    assertThat(Signals.level(Signals.middle(heard), 1_000, 16_000)).isBetween(0.9, 1.1);
  }

  @Test
  void twoTaggedFilesPlayWhereverTheStreamIsCut() throws Exception {
    byte[] stream = join(STEREO, MONO);
    short[] expected = Signals.join(heard(STEREO), heard(MONO));
    assertThat(heard(stream)).isEqualTo(expected);
    var decoder = AudioDecoder.open(AudioFormat.of(MP3), 16_000);
    // A prime step, so that the cuts fall at all sorts of places within frames and tags.
    for (int cut = 0; cut <= stream.length; cut += 7) {
      var out = new Collected();
      decoder.decode(stream, 0, cut, out);
      decoder.decode(stream, cut, stream.length - cut, out);
      decoder.finish(out);
      assertThat(Arrays.mismatch(out.samples(), expected)).as("cut at %d", cut).isEqualTo(-1);
    }
  }

  @Test
  void filesFollowEachOtherWithOrWithoutTags() throws Exception {
    assertThat(heard(MONO, MONO, BARE, STEREO))
        .isEqualTo(Signals.join(heard(MONO), heard(MONO), heard(BARE), heard(STEREO)));
  }

  @Test
  void whatLooksLikeAudioInsideATagIsNotPlayed() throws Exception {
    byte[] art = join(BARE, random(1, 50_000));
    byte[] header = apeTag(art.length, 0xa0000000);
    byte[] footer = apeTag(art.length, 0x80000000);
    assertThat(heard(id3v2(art), MONO, header, art, footer, MONO))
        .isEqualTo(Signals.join(heard(MONO), heard(MONO)));
  }

  /// The frames of `BARE`, each but the first with data that begins in the one before. Those from
  /// `from` to before `to` get a second, silent channel.
  private static byte[] withStereo(int from, int to) {
    int frames = BARE.length / 144;
    var data = new ByteArrayOutputStream();
    int[] starts = new int[frames];
    for (int i = 0; i < frames; i++) {
      starts[i] = data.size() - (BARE[i * 144 + 4] & 0xff);
      data.write(BARE, i * 144 + 13, 131);
    }
    byte[] out = new byte[frames * 576];
    for (int i = 0; i < frames; i++) {
      boolean stereo = i >= from && i < to;
      int at = i * 576;
      int early = i == 0 ? 0 : 40;
      ByteBuffer.wrap(out).putInt(at, stereo ? 0xffe38800 : 0xffe388c0).put(at + 4, (byte) early);
      long granule = ByteBuffer.wrap(BARE).getLong(i * 144 + 5) & Long.MAX_VALUE;
      ByteBuffer.wrap(out).putLong(at + 5, stereo ? granule >>> 1 : granule);
      out[at + 13] = (byte) (stereo ? granule << 7 : 0);
      byte[] own = Arrays.copyOfRange(data.toByteArray(), starts[i], starts[i] + 400);
      System.arraycopy(own, 0, out, at - early, early);
      System.arraycopy(own, early, out, at + (stereo ? 21 : 13), own.length - early);
    }
    return out;
  }

  @ParameterizedTest
  @CsvSource({"3, 99", "0, 3", "1, 2"})
  void noFrameIsLostWhereTheChannelsChange(int from, int to) throws Exception {
    short[] mono = decode(MP3, 8_000, BARE);
    short[] heard = decode(MP3, 8_000, withStereo(from, to));

    assertThat(heard).hasSameSizeAs(mono);
    for (int i = 0; i < mono.length; i++) {
      int channels = i / 576 >= from && i / 576 < to ? 2 : 1;
      assertThat((double) heard[i]).isCloseTo(mono[i] / (double) channels, within(1.0));
    }
  }

  @Test
  void noFrameIsLostAfterATagInTheMiddleOfAStream() throws Exception {
    byte[] whole = withStereo(0, 0);
    byte[] rest = Arrays.copyOfRange(whole, 3 * 576, whole.length);

    assertThat(heard(Arrays.copyOf(whole, 3 * 576), id3v2(new byte[20]), rest))
        .isEqualTo(heard(BARE));
  }

  @Test
  void junkAndACutLastFrameAreSkipped() throws Exception {
    assertThat(heard(random(2, 20_000), BARE, new byte[99], Arrays.copyOf(BARE, 60)))
        .isEqualTo(heard(BARE));
  }

  @Test
  void aStreamMayBeginInTheMiddleOfAFrame() throws Exception {
    short[] heard = heard(Arrays.copyOfRange(BARE, 200, BARE.length));
    assertThat(Signals.level(Signals.middle(heard), 1_000, 16_000)).isBetween(0.8, 1.1);
  }

  @Test
  void aFrameIsPlayedAsSoonAsItIsWhole() throws Exception {
    var out = new Collected();
    AudioDecoder.open(AudioFormat.of(MP3), 8_000).decode(BARE, 0, 2 * 144, out);
    assertThat(out.samples()).hasSize(2 * 576);
  }

  @Test
  void refusesAStreamWithNoAudio() {
    assertThatThrownBy(() -> heard(id3v2(new byte[99]))).hasMessageContaining("no MP3 frame");
    assertThatThrownBy(() -> heard(random(3, 2 << 20))).hasMessageContaining("not MP3");
  }
}
