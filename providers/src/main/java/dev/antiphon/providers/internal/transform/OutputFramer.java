package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.OggOpusReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/// Turns a provider's speech, cut anywhere, into what an [OutputRoute] carries: Ogg into bare Opus
/// packets, or 16-bit PCM into whole samples.
public final class OutputFramer {
  private final AudioFormat format;
  private @Nullable OggOpusReader ogg;
  private SampleAligner samples = new SampleAligner();

  /// @param format of the output: Opus if the provider sends Ogg, or else its PCM
  public OutputFramer(AudioFormat format) {
    this.format = format;
  }

  /// Writes what these bytes complete to the route, and gives the array away.
  ///
  /// @throws BadAudioException if the Ogg is damaged; call [#reset] before any more
  public void push(byte[] bytes, OutputRoute to) {
    if (format.encoding() == AudioFormat.Encoding.OPUS) {
      unpack(bytes, to);
    } else {
      to.audio(format, samples.align(bytes));
    }
  }

  /// Drops a part of a page or sample, because the next bytes belong to other speech.
  public void reset() {
    ogg = null;
    samples = new SampleAligner();
  }

  private void unpack(byte[] bytes, OutputRoute to) {
    if (ogg == null) {
      ogg = OggOpusReader.joiningMidStream();
    }
    try {
      ogg.push(
          bytes,
          0,
          bytes.length,
          (packet, length, _) -> {
            if (!isHeader(packet, length)) {
              to.audio(format, Arrays.copyOf(packet, length));
            }
          });
    } catch (InterruptedException e) {
      throw new AssertionError("No sink here waits", e);
    }
  }

  /// The reader skips headers that have pages of their own. This finds them anywhere else.
  private static boolean isHeader(byte[] packet, int length) {
    if (length < 8 || packet[0] != 'O') {
      return false;
    }
    String magic = new String(packet, 0, 8, StandardCharsets.US_ASCII);
    return magic.equals("OpusHead") || magic.equals("OpusTags");
  }
}
