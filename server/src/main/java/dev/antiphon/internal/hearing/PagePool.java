package dev.antiphon.internal.hearing;

import org.jctools.queues.atomic.MpmcAtomicArrayQueue;

/// Spare pages for every call's [Tape]. Speech is held for seconds, which is long enough for the
/// collector to copy it and promote it, so pages are used again instead. Any thread may use it.
///
/// **When full.** A page that comes back is left to the collector.
public final class PagePool {
  /// 128 ms.
  static final int PAGE_SAMPLES = 2048;

  /// 4 MiB, which covers the swing in how many of a few thousand callers are speaking.
  private static final int MAX_SPARE = 1024;

  private final MpmcAtomicArrayQueue<short[]> spare = new MpmcAtomicArrayQueue<>(MAX_SPARE);

  /// The page may hold another call's audio, so only what is written to it may be read.
  short[] take() {
    short[] page = spare.relaxedPoll();
    return page == null ? new short[PAGE_SAMPLES] : page;
  }

  void giveBack(short[] page) {
    spare.relaxedOffer(page);
  }
}
