package dev.antiphon.providers.doubao;

import dev.antiphon.media.StreamException;

/// A failure of a Doubao service, or of the connection to it. The message never holds a key.
///
/// Its [#failure] has the vendor's code, such as `45000081`. Without one that is `http_` and a
/// status, or the kind in lower case.
public final class DoubaoException extends StreamException {
  private final Kind kind;
  private final String traceId;

  /// What went wrong, which decides whether trying again can help. The vendor's code does not: one
  /// code covers both passing and permanent faults.
  public enum Kind {
    /// The API key, or the app id and access key, were refused.
    CREDENTIALS(false),
    /// The resource id is unknown, or the account has not enabled it.
    RESOURCE(false),
    /// The speaker is unknown, not granted, or does not go with the resource id or model.
    SPEAKER(false),
    /// The model is unknown.
    MODEL(false),
    /// The account's allowance is used up.
    QUOTA(false),
    /// Something else in the request was refused.
    REQUEST(false),
    /// There was no audio to hear, or no text to pronounce.
    EMPTY(false),
    /// The service sent something that cannot be read.
    PROTOCOL(false),
    /// Too many requests or sessions at once.
    RATE_LIMIT(true),
    /// The service ended a session that got too little audio.
    IDLE(true),
    /// The service failed or is overloaded.
    SERVER(true),
    /// The connection could not be made, or ended early.
    CONNECTION(true),
    /// The service did not answer, or did not read, in time.
    TIMEOUT(true);

    private final boolean retryable;

    Kind(boolean retryable) {
      this.retryable = retryable;
    }
  }

  public DoubaoException(String message, Kind kind, String code, String traceId) {
    super(message, code, kind.retryable, null);
    this.kind = kind;
    this.traceId = traceId;
  }

  public Kind kind() {
    return kind;
  }

  /// What the vendor's support asks for: its log id where known, else our connect or request id.
  public String traceId() {
    return traceId;
  }
}
