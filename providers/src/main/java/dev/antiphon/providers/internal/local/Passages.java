package dev.antiphon.providers.internal.local;

import static dev.antiphon.providers.internal.vad.VoiceModel.WINDOW_SAMPLES;

import java.nio.ShortBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// Cuts a turn to what the recogniser hears well: silence around speech empties its transcript, and
/// past half a minute it loses words.
final class Passages {
  static final int MAX_SAMPLES = 20 * 16_000;

  /// About 200 ms, kept on either side of speech.
  private static final int MARGIN_WINDOWS = 6;

  /// Low, because a word that is left out here is lost.
  private static final float PERHAPS_SPEECH = 0.2f;

  /// 160 ms: longer than the closure of a stop consonant, which is silent too.
  private static final int QUIET_SAMPLES = 2_560;

  private Passages() {}

  /// The audio without what lies far from any speech.
  ///
  /// @param scores the chance of speech in each window; the last window may be partial
  static short[] withoutSilence(short[] pcm, float[] scores) {
    boolean[] keep = new boolean[scores.length];
    for (int i = 0; i < scores.length; i++) {
      if (scores[i] >= PERHAPS_SPEECH) {
        int end = Math.min(keep.length, i + MARGIN_WINDOWS + 1);
        Arrays.fill(keep, Math.max(0, i - MARGIN_WINDOWS), end, true);
      }
    }
    var kept = ShortBuffer.allocate(pcm.length);
    for (int i = 0; i < keep.length; i++) {
      if (keep[i]) {
        int start = i * WINDOW_SAMPLES;
        kept.put(pcm, start, Math.min(WINDOW_SAMPLES, pcm.length - start));
      }
    }
    return Arrays.copyOf(kept.array(), kept.position());
  }

  /// The audio in pieces of at most [#MAX_SAMPLES], cut at quiet points, and none of them very
  /// short.
  static List<short[]> split(short[] pcm) {
    var pieces = new ArrayList<short[]>();
    int start = 0;
    while (pcm.length - start > MAX_SAMPLES) {
      int latest = Math.min(start + MAX_SAMPLES, pcm.length - MAX_SAMPLES / 4);
      int cut = quietest(pcm, start + MAX_SAMPLES / 2, latest);
      pieces.add(Arrays.copyOfRange(pcm, start, cut));
      start = cut;
    }
    pieces.add(Arrays.copyOfRange(pcm, start, pcm.length));
    return pieces;
  }

  private static int quietest(short[] pcm, int from, int to) {
    long level = 0;
    long lowest = Long.MAX_VALUE;
    int best = from;
    for (int i = from; i < to; i++) {
      level += Math.abs(pcm[i]);
      if (i - from >= QUIET_SAMPLES) {
        level -= Math.abs(pcm[i - QUIET_SAMPLES]);
        if (level < lowest) {
          lowest = level;
          best = i - QUIET_SAMPLES / 2;
        }
      }
    }
    return best;
  }
}
