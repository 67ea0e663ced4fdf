package dev.antiphon.internal.settings;

/// How many calls a machine takes unless it is told. `docs/performance.md` has the measurements.
final class Capacity {
  /// Leaves headroom on a slower core, and for TLS. Costlier calls, such as transcoded Opus, are
  /// refused sooner because the server runs late.
  private static final int CALLS_PER_CORE = 400;

  /// A call's own memory, and the room that the collector needs beside it.
  private static final long HEAP_BYTES_PER_CALL = 1 << 20;

  private static final long HEAP_BYTES_WITHOUT_CALLS = 48L << 20;

  private Capacity() {}

  static int ofThisJvm() {
    return of(Runtime.getRuntime().availableProcessors(), Runtime.getRuntime().maxMemory());
  }

  static int of(int cores, long heapBytes) {
    long byHeap = (heapBytes - HEAP_BYTES_WITHOUT_CALLS) / HEAP_BYTES_PER_CALL;
    return Math.clamp(byHeap, 1, Math.min(cores * CALLS_PER_CORE, Setting.MOST_CALLS));
  }
}
