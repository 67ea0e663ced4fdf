package dev.antiphon.providers.internal.session;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// Why an attempt failed, and whether and when another may succeed.
///
/// @param code the provider's own code, or empty. It is only shown; decide by `kind`.
/// @param message for the log, and never for a client
/// @param retryAfter how long the provider asked us to wait; zero if it did not say
/// @param thrown what the stage threw, if that was no [StreamException] and so needs a stack trace
public record Failure(
    Kind kind,
    String code,
    String message,
    boolean retryable,
    Duration retryAfter,
    @Nullable Throwable thrown) {
  /// What went wrong.
  public enum Kind {
    /// No answer came in time.
    TIMEOUT,
    /// A barge-in cut it off.
    INTERRUPTED,
    OTHER
  }

  public static Failure of(Kind kind, String code, String message, boolean retryable) {
    return new Failure(kind, code, message, retryable, Duration.ZERO, null);
  }

  public static Failure timeout(String message) {
    return of(Kind.TIMEOUT, "timeout", message, true);
  }

  public static Failure of(Throwable thrown) {
    return thrown instanceof StreamException known
        ? of(known.failure())
        : new Failure(Kind.OTHER, "", "", false, Duration.ZERO, thrown);
  }

  public static Failure of(Chunk.Failure failure) {
    Kind kind = failure.code().contains("timeout") ? Kind.TIMEOUT : Kind.OTHER;
    return of(
        failure.equals(Chunk.Failure.INTERRUPTED) ? Kind.INTERRUPTED : kind,
        failure.code(),
        failure.message(),
        failure.retryable());
  }
}
