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

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.testing.Prerequisites;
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
    var decoder = AudioDecoder.open(AudioFormat.of(MP3), 16_000);
    for (int cut = 0; cut <= stream.length; cut++) {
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
