package dev.antiphon.providers.internal.vad;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/// Runs the kernels until C2 has compiled them. Before that a window takes milliseconds.
///
/// Uncompiled, every vector is an object, so a kernel is ready when it allocates nothing. Unlike a
/// timing, that holds on a busy machine too.
final class WarmUp {
  private static final System.Logger LOG = System.getLogger(WarmUp.class.getName());
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  /// The compiler's turn. Running on meanwhile would only make garbage.
  private static final Duration PAUSE = Duration.ofMillis(2);

  /// A tile and a row left over, which reaches every kernel.
  private static final int BATCH = Matrix.TILE_ROWS + 1;

  /// The JVM counts calls more than work, so miniature layers are compiled soonest.
  private static final int INPUTS = 16;

  private static final int WIDTH = FirstLayer.CHANNELS;

  private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private final long deadline = System.nanoTime() + TIMEOUT.toNanos();

  private WarmUp() {}

  static void of(SileroWeights weights) {
    // The JVM does not count what a virtual thread allocates.
    var thread = Thread.ofPlatform().daemon().name("antiphon-vad-warm-up");
    CompletableFuture.runAsync(() -> new WarmUp().run(weights), thread::start).join();
  }

  private void run(SileroWeights weights) {
    var first = new FirstLayer(ones(WIDTH * INPUTS * Convolution.TAPS), ones(WIDTH));
    var matrix = new Matrix(ones(WIDTH * INPUTS), WIDTH);
    var spectrum = new Spectrum(weights.taper);
    float[][] in = new float[2 * Matrix.TILE_ROWS][];
    Arrays.setAll(in, _ -> ones(Spectrum.BINS * Lanes.LANES));
    float[][][] out = new float[Spectrum.FRAMES][in.length][WIDTH];
    float[] magnitudes = in[0].clone();
    int[] live = new int[INPUTS];
    untilCompiled(
        () -> first.apply(in, out, BATCH),
        () -> {
          for (int count = 1; count <= BATCH; count++) {
            matrix.addProducts(in, out[0], count, live);
          }
        },
        () -> spectrum.transform(magnitudes),
        () -> {
          for (float[] cell : out[1]) {
            Lstm.step(magnitudes, cell, out[2][0]);
          }
        });

    var model = new VectorSilero(weights);
    var states = new VoiceModel.State[BATCH];
    Arrays.setAll(states, _ -> model.newState());
    short[][] windows = new short[BATCH][VoiceModel.WINDOW_SAMPLES];
    float[] probabilities = new float[BATCH];
    untilCompiled(() -> model.score(states, windows, BATCH, probabilities));
  }

  private void untilCompiled(Runnable... exercises) {
    var slow = new ArrayList<>(List.of(exercises));
    while (!slow.isEmpty()) {
      if (System.nanoTime() - deadline > 0) {
        LOG.log(System.Logger.Level.WARNING, "Voice detection is not compiled, and may be late");
        return;
      }
      slow.removeIf(this::allocatesNothing);
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  private boolean allocatesNothing(Runnable exercise) {
    long before = threads.getCurrentThreadAllocatedBytes();
    exercise.run();
    return threads.getCurrentThreadAllocatedBytes() == before;
  }

  private static float[] ones(int length) {
    float[] ones = new float[length];
    Arrays.fill(ones, 1);
    return ones;
  }
}
