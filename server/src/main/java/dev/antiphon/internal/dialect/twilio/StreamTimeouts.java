package dev.antiphon.internal.dialect.twilio;

import java.time.Duration;

/// How long a stream waits.
///
/// @param start for Twilio's `start`
/// @param nextKey for a key that belongs with the last
/// @param lastMark for a goodbye to be played, once the call has ended
record StreamTimeouts(Duration start, Duration nextKey, Duration lastMark) {
  static final StreamTimeouts DEFAULT =
      new StreamTimeouts(Duration.ofSeconds(5), Duration.ofMillis(1_500), Duration.ofSeconds(5));
}
