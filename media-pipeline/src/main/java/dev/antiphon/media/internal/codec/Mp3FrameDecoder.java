package dev.antiphon.media.internal.codec;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import javazoom.jl.decoder.Bitstream;
import javazoom.jl.decoder.Decoder;
import javazoom.jl.decoder.JavaLayerException;
import javazoom.jl.decoder.Obuffer;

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
  private final Decoder decoder = new CorrectedJLayer();
  private final MonoMix output;
  private final short[] samples;

  Mp3FrameDecoder(Mp3Header format) {
    output = new MonoMix(format);
    samples = new short[format.samples()];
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
    int count = output.written[0];
    for (int i = 0; i < count; i++) {
      samples[i] = Pcm.round(output.sum[i]);
    }
    return count;
  }

  /// The last frame, in mono.
  short[] samples() {
    return samples;
  }

  /// Takes JLayer's floats, which its own buffer would truncate and leave slightly too quiet.
  private static final class MonoMix extends Obuffer {
    private static final float JLAYER_FULL_SCALE = 32_700;
    private static final int SUBBANDS = 32;

    private final float gain;
    private final float[] sum;
    private final int[] written = new int[2];

    MonoMix(Mp3Header format) {
      gain = 32_768 / JLAYER_FULL_SCALE / format.channels();
      sum = new float[format.samples()];
    }

    @Override
    public void appendSamples(int channel, float[] block) {
      for (int i = 0; i < SUBBANDS; i++) {
        sum[written[channel]++] += gain * block[i];
      }
    }

    @Override
    public void append(int channel, short sample) {
      sum[written[channel]++] += gain * sample;
    }

    @Override
    public void clear_buffer() {
      Arrays.fill(sum, 0);
      Arrays.fill(written, 0);
    }

    @Override
    public void write_buffer(int unused) {}

    @Override
    public void set_stop_flag() {}

    @Override
    public void close() {}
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
