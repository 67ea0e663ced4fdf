package dev.antiphon.media.internal.codec;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import javazoom.jl.decoder.Bitstream;
import javazoom.jl.decoder.Decoder;
import javazoom.jl.decoder.JavaLayerException;
import javazoom.jl.decoder.SampleBuffer;

/// Drives JLayer over frames of one rate and channel count.
///
/// JLayer pulls from a stream, but accepts the end of it after any whole frame. So each frame is
/// offered as all that is left, and no thread has to wait inside the library.
final class Mp3FrameDecoder {
  static {
    // JLayer fills its shared tables on first use, with no lock. Class initialisation is one.
    var silence = new byte[104];
    ByteBuffer.wrap(silence).putInt(0xfffb10c0);
    new Mp3FrameDecoder(requireNonNull(Mp3Header.read(silence, 0)))
        .decode(silence, 0, silence.length);
  }

  private final FrameSource source = new FrameSource();
  private final Bitstream bitstream = new Bitstream(source);
  private final Decoder decoder = new Decoder();
  private final SampleBuffer output;
  private final int channels;

  Mp3FrameDecoder(Mp3Header format) {
    channels = format.channels();
    output = new SampleBuffer(format.rate(), channels);
    decoder.setOutputBuffer(output);
  }

  /// Decodes one frame into [#samples] and returns their count. That is 0 for a frame whose data
  /// began in an earlier one that is missing.
  int decode(byte[] bytes, int offset, int length) {
    source.offer(bytes, offset, length);
    try {
      decoder.decodeFrame(bitstream.readFrame(), bitstream);
      bitstream.closeFrame();
    } catch (JavaLayerException | RuntimeException e) {
      throw new BadAudioException("The MP3 has a damaged frame", e);
    }
    int count = output.getBufferLength() / channels;
    if (channels == 2) {
      short[] pcm = samples();
      for (int i = 0; i < count; i++) {
        pcm[i] = (short) ((pcm[2 * i] + pcm[2 * i + 1]) >> 1);
      }
    }
    return count;
  }

  /// The last frame, in mono.
  short[] samples() {
    return output.getBuffer();
  }

  private static final class FrameSource extends ByteArrayInputStream {
    FrameSource() {
      super(new byte[0]);
    }

    void offer(byte[] bytes, int offset, int length) {
      buf = bytes;
      pos = offset;
      count = offset + length;
    }
  }
}
