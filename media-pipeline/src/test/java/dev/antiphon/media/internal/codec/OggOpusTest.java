package dev.antiphon.media.internal.codec;

import static dev.antiphon.media.AudioFormat.Encoding.OGG_OPUS;
import static dev.antiphon.media.internal.codec.OggFile.head;
import static dev.antiphon.media.internal.codec.Streams.decode;
import static dev.antiphon.media.internal.codec.Streams.fixture;
import static dev.antiphon.media.internal.codec.Streams.join;
import static dev.antiphon.media.internal.codec.Streams.latin1;
import static dev.antiphon.media.internal.codec.Streams.packets;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.AudioFormat;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OggOpusTest {
  private static final byte[] STEREO = fixture("440hz-stereo.opus");
  private static final byte[] HYBRID = fixture("300hz-hybrid.opus");

  private static short[] heard(byte[]... files) throws InterruptedException {
    byte[] stream = join(files);
    try (var decoder = AudioDecoder.open(AudioFormat.of(OGG_OPUS), 48_000)) {
      short[] whole = decode(decoder, stream, stream.length);
      assertThat(decode(decoder, stream, 7)).isEqualTo(whole);
      assertThat(decode(decoder, stream, 1)).isEqualTo(whole);
      return whole;
    }
  }

  private static byte[] repacked(byte[] head, int tagBytes, int trim) throws InterruptedException {
    return new OggFile(head, tagBytes).audio(packets(HYBRID), trim);
  }

  /// The same one-frame packet, made longer by `blocks` runs of padding.
  private static byte[] padded(byte[] packet, int blocks) {
    var lengths = new byte[blocks + 1];
    Arrays.fill(lengths, 0, blocks, (byte) 255);
    byte[] toc = {(byte) (packet[0] | 3), 0x41};
    return join(toc, lengths, Arrays.copyOfRange(packet, 1, packet.length + 254 * blocks));
  }

  @Test
  void packetsMaySpanPagesAndFilesMayBeChained() throws Exception {
    List<byte[]> large = packets(HYBRID).stream().map(packet -> padded(packet, 9)).toList();
    byte[] spanning = new OggFile(head(1, 0, 0), 16).audio(large, 0);
    assertThat(packets(spanning)).containsExactlyElementsOf(large);
    assertThat(heard(spanning, STEREO))
        .isEqualTo(Signals.join(heard(repacked(head(1, 0, 0), 16, 0)), heard(STEREO)));
  }

  @Test
  void bothEndsAreTrimmed() throws Exception {
    short[] all = heard(repacked(head(1, 0, 0), 16, 0));
    assertThat(heard(repacked(head(1, 2_000, 0), 16, 500)))
        .isEqualTo(Arrays.copyOfRange(all, 2_000, all.length - 500));
  }

  @Test
  void aRecordingMayStartPartWayThroughABroadcast() throws Exception {
    byte[] late = new OggFile(head(1, 0, 0), 16).skip(90, 5_000_000).audio(packets(HYBRID), 500);
    assertThat(heard(late)).isEqualTo(heard(repacked(head(1, 0, 0), 16, 500)));
  }

  @Test
  void theHeadersGainIsApplied() throws Exception {
    short[] quiet = Signals.middle(heard(repacked(head(1, 0, -20), 16, 0)));
    assertThat(Signals.level(quiet, 300, 48_000)).isBetween(0.09, 0.11);
  }

  @Test
  void coverArtAndATrailingTagAreSkipped() throws Exception {
    assertThat(heard(repacked(head(1, 0, 0), 300_000, 0), Arrays.copyOf(latin1("TAG"), 128)))
        .isEqualTo(heard(repacked(head(1, 0, 0), 16, 0)));
  }

  @Test
  void refusalsNameTheCause() throws Exception {
    byte[] flipped = STEREO.clone();
    flipped[flipped.length - 9] ^= 1;
    Map.of(
            "holds Vorbis, not Opus", repacked(latin1("\1vorbis"), 16, 0),
            "holds FLAC, not Opus", repacked(latin1("\177FLAC"), 16, 0),
            "cut short", repacked(latin1("OpusHead"), 16, 0),
            "6 separate channels", repacked(head(6, 0, 0), 16, 0),
            "over 61440", new OggFile(head(1, 0, 0), 16).audio(List.of(new byte[70_000]), 0),
            "checksum", flipped,
            "cut off", Arrays.copyOf(STEREO, STEREO.length - 1),
            "no Opus header", Arrays.copyOfRange(STEREO, 47, STEREO.length),
            "not Ogg but WAV", Wav.encode(new short[9], 9, 8_000))
        .forEach(
            (cause, file) ->
                assertThatThrownBy(() -> heard(file))
                    .isInstanceOf(BadAudioException.class)
                    .hasMessageContaining(cause));
  }
}
