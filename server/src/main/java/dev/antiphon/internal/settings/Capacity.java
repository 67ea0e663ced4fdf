package dev.antiphon.internal.settings;

import dev.antiphon.internal.limits.FileDescriptors;

/// How many calls a machine takes unless it is told. `docs/operate/performance.md` has the
/// measurements.
final class Capacity {
  /// Leaves headroom on a slower core, and for TLS. Costlier calls, such as transcoded Opus, are
  /// refused sooner because the server runs late.
  private static final int CALLS_PER_CORE = 400;

  /// These calls cost more, and past their limit they fail: a service drops audio that comes late.
  private static final int SPEECH_TO_SPEECH_CALLS_PER_CORE = 200;

  /// A call's own memory, and the room that the collector needs beside it.
  private static final long HEAP_BYTES_PER_CALL = 1 << 20;

  private static final long HEAP_BYTES_WITHOUT_CALLS = 48L << 20;

  /// The caller's socket and up to three to providers, beside the quarter that HTTP may take.
  private static final int DESCRIPTORS_PER_CALL = 5;

  private Capacity() {}

  static int ofThisJvm(boolean cascade) {
    Runtime jvm = Runtime.getRuntime();
    return of(cascade, jvm.availableProcessors(), jvm.maxMemory(), FileDescriptors.limit());
  }

  static int of(boolean cascade, int cores, long heapBytes, long descriptors) {
    int perCore = cascade ? CALLS_PER_CORE : SPEECH_TO_SPEECH_CALLS_PER_CORE;
    long byHeap = (heapBytes - HEAP_BYTES_WITHOUT_CALLS) / HEAP_BYTES_PER_CALL;
    return Math.clamp(
        Math.min(byHeap, descriptors / DESCRIPTORS_PER_CALL),
        1,
        Math.min(cores * perCore, Setting.MOST_CALLS));
  }
}
