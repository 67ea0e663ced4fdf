package dev.antiphon.providers.internal.session;

import dev.antiphon.media.StreamException;
import org.jspecify.annotations.Nullable;

/// A thrown [Failure], which [Failure#of(Throwable)] gives back whole. To users it is a plain
/// [StreamException].
public class FailureException extends StreamException {
  final Failure typed;

  public FailureException(Failure failure, @Nullable Throwable cause) {
    super(failure.message(), failure.code(), failure.retryable(), cause);
    typed = failure;
  }
}
