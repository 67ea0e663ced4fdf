package dev.antiphon.internal.audio.in;

import dev.antiphon.media.internal.ring.ScratchPool;

/// Spare pages for every call's [Tape]. Speech is held for seconds, which is long enough for the
/// collector to copy it and promote it, so pages are used again instead. Any thread may use it.
public final class PagePool extends ScratchPool<short[]> {
  /// 128 ms.
  static final int PAGE_SAMPLES = 2048;

  /// 4 MiB, which covers the swing in how many of a few thousand callers are speaking.
  private static final int MAX_SPARE = 1024;

  public PagePool() {
    super(() -> new short[PAGE_SAMPLES], MAX_SPARE);
  }
}
