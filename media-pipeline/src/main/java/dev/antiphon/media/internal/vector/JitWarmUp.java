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

  /// Leaves the processor to the compiler. Running the kernels meanwhile would only make garbage.
  private static final Duration PAUSE = Duration.ofMillis(2);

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
      slow.removeIf(
          exercise -> {
            long before = threads.getCurrentThreadAllocatedBytes();
            exercise.run();
            return threads.getCurrentThreadAllocatedBytes() == before;
          });
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    return slow.isEmpty();
  }
}
