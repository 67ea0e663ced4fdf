package dev.antiphon.media.internal.codec;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Changes the rate of a stream of mono samples, with at least 70 dB of alias and image rejection.
///
/// The output is aligned in time with the input, and is the same however the input is cut. About 34
/// samples of the lower rate are held back until more input comes, or [#flush]. No call allocates.
public final class Resampler {
  static final int MIN_RATE = 8_000;
  static final int MAX_RATE = 192_000;

  private static volatile boolean vectorsReady;

  /// Null at equal rates.
  private final @Nullable PolyphaseFilter filter;

  private final @Nullable ResamplerKernel kernel;

  /// The input that the next output needs, then room for 20 ms more.
  private final short[] window;

  private final short[] output;
  private int held;

  /// How far the next output lies past an input sample, in `1 / up` of a sample.
  private int phase;

  public Resampler(int inRate, int outRate) {
    this(inRate, outRate, vectorsReady);
  }

  Resampler(int inRate, int outRate, boolean vectors) {
    checkRate(inRate);
    checkRate(outRate);
    if (inRate == outRate) {
      filter = null;
      kernel = null;
      window = new short[0];
      output = window;
      return;
    }
    filter = PolyphaseFilter.between(inRate, outRate);
    int block = Math.ceilDiv(inRate, 50);
    window = new short[filter.taps - 1 + block];
    output = new short[Math.ceilDiv(block * filter.up, filter.down)];
    if (!ResamplerKernel.suits(filter)) {
      kernel = null;
    } else if (vectors) {
      kernel = new BandedKernel(filter);
    } else {
      kernel = new PlanarKernel(filter, window.length, output.length);
    }
    reset();
  }

  /// Puts later resamplers on the Vector API, once that code is compiled. A sample may then be
  /// rounded the other way. The JVM must have the module `jdk.incubator.vector`, FMA and C2.
  public static void useVectorApi() {
    if (!vectorsReady) {
      vectorsReady = BandedKernel.compile();
    }
  }

  static void checkRate(int rate) {
    if (rate < MIN_RATE || rate > MAX_RATE) {
      throw new IllegalArgumentException("Sample rate " + rate + " is not in 8000 to 192000 Hz");
    }
  }

  /// Resamples `count` samples. At equal rates `out` is handed the caller's own array.
  public void process(short[] in, int offset, int count, PcmSink out) throws InterruptedException {
    Objects.checkFromIndexSize(offset, count, in.length);
    if (filter == null) {
      if (count > 0) {
        out.accept(in, offset, count);
      }
      return;
    }
    for (int done = 0; done < count; ) {
      int taken = Math.min(count - done, window.length - held);
      System.arraycopy(in, offset + done, window, held, taken);
      held += taken;
      done += taken;
      emit(filter, out);
    }
  }

  /// Emits the tail, so that the output lasts as long as the input, and starts a new stream.
  public void flush(PcmSink out) throws InterruptedException {
    if (filter == null) {
      return;
    }
    try {
      int silence = filter.taps / 2; // Always less than one block.
      Arrays.fill(window, held, held + silence, (short) 0);
      held += silence;
      emit(filter, out);
    } finally {
      reset();
    }
  }

  /// Drops the tail and starts a new stream.
  public void reset() {
    held = filter == null ? 0 : filter.taps / 2 - 1;
    phase = 0;
    Arrays.fill(window, 0, held, (short) 0);
  }

  private void emit(PolyphaseFilter polyphase, PcmSink out) throws InterruptedException {
    int starts = held - polyphase.taps + 1;
    int count = Math.ceilDiv(starts * polyphase.up - phase, polyphase.down);
    if (count <= 0) {
      return;
    }
    if (kernel != null) {
      kernel.run(window, held, phase, output, count);
    } else {
      convolve(polyphase, count);
    }
    int position = phase + count * polyphase.down;
    int used = position / polyphase.up;
    phase = position % polyphase.up;
    held -= used;
    System.arraycopy(window, used, window, 0, held);
    out.accept(output, 0, count);
  }

  private void convolve(PolyphaseFilter polyphase, int count) {
    for (int i = 0, position = phase; i < count; i++, position += polyphase.down) {
      int start = position / polyphase.up;
      int scaled = position % polyphase.up * polyphase.phases;
      int row = scaled / polyphase.up;
      int past = scaled % polyphase.up;
      float value = dot(polyphase, row, start);
      if (past != 0) {
        value += (dot(polyphase, row + 1, start) - value) * past / polyphase.up;
      }
      output[i] = Pcm.round(value);
    }
  }

  private float dot(PolyphaseFilter polyphase, int row, int start) {
    float[] k = polyphase.rows;
    short[] x = window;
    int first = row * polyphase.taps;
    float sum = 0;
    for (int tap = 0; tap < polyphase.taps; tap += 4) {
      int t = first + tap;
      int i = start + tap;
      sum += (k[t] * x[i] + k[t + 1] * x[i + 1]) + (k[t + 2] * x[i + 2] + k[t + 3] * x[i + 3]);
    }
    return sum;
  }
}
