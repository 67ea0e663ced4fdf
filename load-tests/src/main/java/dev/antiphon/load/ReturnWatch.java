package dev.antiphon.load;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Finds when calls are back on a restarted provider: the moment from which it alone serves them.
/// It reads no clock.
final class ReturnWatch {
  private final Duration proof;
  private OutageResult.Served seen;
  private @Nullable Duration aloneSince;

  /// @param proof how long it must serve alone
  ReturnWatch(Duration proof, OutageResult.Served atRestart) {
    this.proof = proof;
    seen = atRestart;
  }

  /// Takes the totals so far, and returns that moment once it is proven. Times count from the
  /// restart.
  Optional<Duration> observe(Duration now, OutageResult.Served served) {
    if (served.fallback() > seen.fallback()) {
      aloneSince = null;
    } else if (served.first() > seen.first() && aloneSince == null) {
      aloneSince = now;
    }
    seen = served;
    return Optional.ofNullable(aloneSince).filter(since -> now.minus(since).compareTo(proof) >= 0);
  }
}
