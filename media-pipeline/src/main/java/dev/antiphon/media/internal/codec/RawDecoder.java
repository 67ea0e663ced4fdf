package dev.antiphon.media.internal.codec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ShortBuffer;
import java.util.Objects;

/// Decodes interleaved, uncompressed samples, and averages their channels.
final class RawDecoder implements AudioDecoder {
  private final SampleType type;
  private final int channels;
  private final Resampler resampler;
  private final short[] mono;

  /// One sample of every channel, gathered here when a cut falls inside it.
  private final byte[] group;

  /// For mono 16-bit only, and otherwise empty. Two bulk copies turn its bytes into samples, since
  /// C2 does not always vectorise a loop that does.
  private final ByteBuffer staged;

  private final ShortBuffer stagedSamples;

  private int carried;

  RawDecoder(SampleType type, int rate, int channels, int outRate) {
    this.type = type;
    this.channels = channels;
    resampler = new Resampler(rate, outRate);
    mono = new short[Math.ceilDiv(rate, 50)];
    int stagedBytes = channels == 1 && type == SampleType.INT16 ? Short.BYTES * mono.length : 0;
    staged = ByteBuffer.allocate(stagedBytes).order(ByteOrder.LITTLE_ENDIAN);
    stagedSamples = staged.asShortBuffer();
    group = new byte[type.bytes * channels];
  }

  @Override
  public void decode(byte[] bytes, int offset, int length, PcmSink out)
      throws InterruptedException {
    int at = Objects.checkFromIndexSize(offset, length, bytes.length);
    int end = offset + length;
    while (at < end) {
      int count = 0;
      if (carried > 0 || end - at < group.length) {
        int taken = Math.min(end - at, group.length - carried);
        System.arraycopy(bytes, at, group, carried, taken);
        at += taken;
        carried += taken;
        if (carried < group.length) {
          return;
        }
        carried = 0;
        mono[count++] = mix(group, 0);
      }
      int whole = Math.min(mono.length - count, (end - at) / group.length);
      convert(bytes, at, count, whole);
      at += whole * group.length;
      resampler.process(mono, 0, count + whole, out);
    }
  }

  /// The formats of live calls get loops with no branch in them.
  private void convert(byte[] bytes, int at, int to, int count) {
    if (channels == 1 && type == SampleType.INT16) {
      staged.put(0, bytes, at, Short.BYTES * count);
      stagedSamples.get(0, mono, to, count);
    } else if (channels == 1 && (type == SampleType.MU_LAW || type == SampleType.A_LAW)) {
      G711 law = type == SampleType.MU_LAW ? G711.MU_LAW : G711.A_LAW;
      for (int i = 0; i < count; i++) {
        mono[to + i] = law.decode(bytes[at + i]);
      }
    } else {
      for (int i = 0; i < count; i++) {
        mono[to + i] = mix(bytes, at + i * group.length);
      }
    }
  }

  private short mix(byte[] bytes, int at) {
    float sum = 0;
    for (int channel = 0; channel < channels; channel++) {
      sum += type.read(bytes, at + channel * type.bytes);
    }
    return Pcm.round(sum / channels);
  }

  @Override
  public void finish(PcmSink out) throws InterruptedException {
    carried = 0;
    resampler.flush(out);
  }

  @Override
  public void close() {}
}
