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

  static int ofThisJvm(boolean cascade, boolean recorded) {
    Runtime jvm = Runtime.getRuntime();
    return of(
        perCore(cascade, recorded),
        jvm.availableProcessors(),
        jvm.maxMemory(),
        FileDescriptors.limit());
  }

  /// A recording costs about as much as its call, and a burst past the limit loses some of it.
  static int perCore(boolean cascade, boolean recorded) {
    int calls = cascade ? CALLS_PER_CORE : SPEECH_TO_SPEECH_CALLS_PER_CORE;
    return recorded ? calls / 2 : calls;
  }

  static int of(int perCore, int cores, long heapBytes, long descriptors) {
    long byHeap = (heapBytes - HEAP_BYTES_WITHOUT_CALLS) / HEAP_BYTES_PER_CALL;
    return Math.clamp(
        Math.min(byHeap, descriptors / DESCRIPTORS_PER_CALL),
        1,
        Math.min(cores * perCore, Setting.MOST_CALLS));
  }
}
