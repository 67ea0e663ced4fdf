package dev.antiphon.internal.audio.in;

import java.util.Arrays;

/// The stretches of a call's audio that are read as silence. The samples themselves stay, so that a
/// stretch can be given back. Its owner locks it.
final class MutedRanges {
  /// Each range's start and end, in order.
  private long[] bounds = new long[8];

  private int size;

  /// Nothing changes before the end of the last range.
  void mute(long from, long to) {
    if (size > 0 && from <= bounds[size - 1]) {
      bounds[size - 1] = Math.max(bounds[size - 1], to);
    } else if (from < to) {
      if (size == bounds.length) {
        bounds = Arrays.copyOf(bounds, 2 * size);
      }
      bounds[size++] = from;
      bounds[size++] = to;
    }
  }

  void unmuteFrom(long position) {
    while (size > 0 && bounds[size - 2] >= position) {
      size -= 2;
    }
    if (size > 0) {
      bounds[size - 1] = Math.min(bounds[size - 1], position);
    }
  }

  void forgetBefore(long position) {
    while (size > 0 && bounds[1] <= position) {
      size -= 2;
      System.arraycopy(bounds, 2, bounds, 0, size);
    }
  }

  /// Silences what is muted of this 16-bit audio, which begins at `position`.
  void apply(byte[] pcm, long position) {
    int count = pcm.length / 2;
    for (int i = 0; i < size; i += 2) {
      int from = Math.clamp(bounds[i] - position, 0, count);
      int to = Math.clamp(bounds[i + 1] - position, 0, count);
      Arrays.fill(pcm, 2 * from, 2 * to, (byte) 0);
    }
  }
}
