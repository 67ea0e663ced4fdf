package dev.antiphon.turns;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/// A message from the server, and when it came by [System#nanoTime].
///
/// @param type the event's type, or [#AUDIO]
/// @param audioNanos how long its audio lasts
record Arrival(long nanos, String type, long audioNanos) {
  static final String AUDIO = "audio";

  /// The messages, still in order, with up to `mostMillis` of random delay added to each.
  static List<Arrival> jittered(List<Arrival> arrivals, int mostMillis, long seed) {
    var random = new SplittableRandom(seed);
    var delayed = new ArrayList<Arrival>();
    long latest = Long.MIN_VALUE;
    for (Arrival each : arrivals) {
      latest = Math.max(latest, each.nanos + random.nextLong(mostMillis * 1_000_000L + 1));
      delayed.add(new Arrival(latest, each.type, each.audioNanos));
    }
    return delayed;
  }
}
