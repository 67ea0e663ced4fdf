package dev.antiphon.media.internal.codec;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import javazoom.jl.decoder.Bitstream;
import javazoom.jl.decoder.JavaLayerException;
import javazoom.jl.decoder.Obuffer;

/// Drives JLayer over frames of one rate.
///
/// JLayer pulls from a stream, but accepts the end of it after any whole frame. So each frame is
/// offered as all that is left, and no thread has to wait inside the library.
final class Mp3FrameDecoder {
  static {
    // JLayer fills its shared tables on first use, with no lock. So use it first here, under the
    // class initialisation lock.
    var silence = new byte[104];
    ByteBuffer.wrap(silence).putInt(0xfffb10c0);
    Mp3Header header = requireNonNull(Mp3Header.read(silence, 0));
    new Mp3FrameDecoder(header.samples()).decode(header, silence, 0);
  }

  private final FrameSource source = new FrameSource();
  private final Bitstream bitstream = new Bitstream(source);
  private final CorrectedJLayer decoder = new CorrectedJLayer();
  private final MonoMix output;
  private final short[] samples;

  Mp3FrameDecoder(int frameSamples) {
    output = new MonoMix(frameSamples);
    samples = new short[frameSamples];
    decoder.setOutputBuffer(output);
  }

  /// Decodes one frame into [#samples] and returns their count. That is 0 for a frame whose data
  /// began in an earlier one that is missing.
  int decode(Mp3Header header, byte[] bytes, int offset) {
    source.offer(bytes, offset, header.frameBytes());
    output.gain = 32_768 / CorrectedJLayer.FULL_SCALE / header.channels();
    try {
      decoder.decodeNext(bitstream, header.channels());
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
    private static final int SUBBANDS = 32;

    private final float[] sum;
    private final int[] written = new int[2];
    private float gain;

    MonoMix(int frameSamples) {
      sum = new float[frameSamples];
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
