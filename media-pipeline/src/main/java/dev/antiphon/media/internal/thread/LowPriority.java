package dev.antiphon.media.internal.thread;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;

/// Makes a platform thread yield the processor to all others. Linux ignores Java's own priorities.
///
/// It cannot be undone, and threads that it starts inherit it. So it must not wake a virtual
/// thread, which may start a carrier. Nor should it take a lock that calls need.
public final class LowPriority {
  private static final int PRIO_PROCESS = 0;

  /// A tenth of an ordinary thread's weight. No lower, because every safepoint waits until this
  /// thread has had a turn.
  private static final int NICE = 10;

  private LowPriority() {}

  /// Lowers the calling thread's priority, and returns whether it could.
  @SuppressWarnings("restricted")
  public static boolean enter() {
    // Elsewhere setpriority applies to the whole process. Without native access, Java would warn.
    if (!System.getProperty("os.name").equals("Linux")
        || Thread.currentThread().isVirtual()
        || !LowPriority.class.getModule().isNativeAccessEnabled()) {
      return false;
    }
    try {
      Linker linker = Linker.nativeLinker();
      var getPriority =
          linker.downcallHandle(
              linker.defaultLookup().findOrThrow("getpriority"),
              FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT));
      var setPriority =
          linker.downcallHandle(
              linker.defaultLookup().findOrThrow("setpriority"),
              FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT));
      int nice = (int) getPriority.invokeExact(PRIO_PROCESS, 0);
      return (int) setPriority.invokeExact(PRIO_PROCESS, 0, nice + NICE) == 0;
    } catch (Throwable _) {
      return false;
    }
  }
}
