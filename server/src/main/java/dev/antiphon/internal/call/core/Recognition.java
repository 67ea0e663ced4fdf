package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.Stage;
import dev.antiphon.providers.internal.session.Failure;
import org.jspecify.annotations.Nullable;

/// One attempt of the recogniser on one [InputSegment], and what it has given so far.
final class Recognition {
  private final Attempts attempts;
  final long attempt;
  final long startMillis;

  /// Where its audio ends, or [Effect.Recognize#LIVE].
  long to;

  String text = "";
  boolean endpoint;
  boolean done;
  @Nullable Failure failure;

  Recognition(Attempts attempts, long to, long startMillis) {
    this.attempts = attempts;
    this.to = to;
    this.startMillis = startMillis;
    attempt = attempts.start(Stage.RECOGNITION, this::accept);
  }

  private void accept(Input.OfAttempt news) {
    if (news instanceof Input.Recognized recognized) {
      text = recognized.text();
      endpoint = recognized.endpoint();
      if (recognized.done()) {
        end(null);
      }
    } else if (news instanceof Input.Failed failed) {
      end(failed.failure());
    }
  }

  void end(@Nullable Failure cause) {
    done = true;
    failure = cause;
    attempts.end(attempt, cause);
  }

  /// A time-out is not worth another attempt: the caller has waited long enough.
  boolean isWorthRetrying() {
    return failure != null && failure.retryable() && failure.kind() != Failure.Kind.TIMEOUT;
  }
}
