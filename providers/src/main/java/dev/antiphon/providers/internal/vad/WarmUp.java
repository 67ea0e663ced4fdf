package dev.antiphon.providers.internal.vad;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/// Runs a model until C2 has compiled its kernels. Before that a window takes milliseconds.
///
/// Uncompiled, every vector is an object, so the work is done when scoring allocates nothing.
/// Unlike a timing, that holds on a busy machine too.
final class WarmUp {
  private static final System.Logger LOG = System.getLogger(WarmUp.class.getName());
  private static final Duration TIMEOUT = Duration.ofSeconds(20);

  /// A tile and a row left over, which reaches every kernel.
  private static final int BATCH = Matrix.TILE_ROWS + 1;

  private WarmUp() {}

  static void untilCompiled(VoiceModel model) {
    // The JVM does not count what a virtual thread allocates.
    var thread = Thread.ofPlatform().daemon().name("antiphon-vad-warm-up");
    CompletableFuture.runAsync(() -> run(model), thread::start).join();
  }

  private static void run(VoiceModel model) {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    var random = new Random(1);
    var states = new VoiceModel.State[BATCH];
    Arrays.setAll(states, _ -> model.newState());
    short[] noise = new short[VoiceModel.WINDOW_SAMPLES];
    for (int i = 0; i < noise.length; i++) {
      noise[i] = (short) random.nextInt(-1_000, 1_000);
    }
    short[][] windows = new short[BATCH][];
    Arrays.fill(windows, noise);
    float[] probabilities = new float[BATCH];
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (System.nanoTime() - deadline < 0) {
      long before = threads.getCurrentThreadAllocatedBytes();
      model.score(states, windows, BATCH, probabilities);
      if (threads.getCurrentThreadAllocatedBytes() == before) {
        return;
      }
    }
    LOG.log(System.Logger.Level.WARNING, "Voice detection is not compiled yet, and may be late");
  }
}
