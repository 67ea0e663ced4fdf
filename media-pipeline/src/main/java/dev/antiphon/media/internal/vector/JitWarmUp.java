package dev.antiphon.media.internal.vector;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/// Runs Vector API kernels until C2 has compiled them. Before that they take a hundred times as
/// long.
///
/// Uncompiled, every vector is an object, so a kernel is ready when it allocates nothing. Unlike a
/// timing, that holds on a busy machine too.
public final class JitWarmUp {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  // A pause of twice the last round leaves the processor to the compiler, whose priority may be
  // low. It is short, since the JVM drops from its queue the methods that have stopped running.
  private static final Duration MIN_PAUSE = Duration.ofMillis(2);
  private static final Duration MAX_PAUSE = Duration.ofMillis(40);

  private JitWarmUp() {}

  /// Returns false if some exercise still allocates at the deadline.
  public static boolean await(Runnable... exercises) {
    // The JVM does not count what a virtual thread allocates.
    var thread = Thread.ofPlatform().daemon().name("antiphon-warm-up");
    return CompletableFuture.supplyAsync(() -> repeat(exercises), thread::start).join();
  }

  private static boolean repeat(Runnable... exercises) {
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    var slow = new ArrayList<>(List.of(exercises));
    while (!slow.isEmpty() && System.nanoTime() - deadline < 0) {
      long start = System.nanoTime();
      slow.removeIf(
          exercise -> {
            long before = threads.getCurrentThreadAllocatedBytes();
            exercise.run();
            return threads.getCurrentThreadAllocatedBytes() == before;
          });
      long took = System.nanoTime() - start;
      LockSupport.parkNanos(Math.clamp(2 * took, MIN_PAUSE.toNanos(), MAX_PAUSE.toNanos()));
    }
    return slow.isEmpty();
  }
}
