package dev.antiphon.media;

import org.jspecify.annotations.Nullable;

/// Why a stream, or a request to a provider, failed. The message never holds a key.
public class StreamException extends RuntimeException {
  private final String code;
  private final boolean retryable;

  public StreamException(String message) {
    this(message, "", false, null);
  }

  public StreamException(
      String message, String code, boolean retryable, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
    this.retryable = retryable;
  }

  /// The same cause, for an error EOS.
  public Chunk.Failure failure() {
    return new Chunk.Failure(String.valueOf(getMessage()), code, retryable);
  }
}
