package dev.antiphon.providers.doubao;

import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.FailureException;
import java.util.Set;

/// A failure of a Doubao service, or of the connection to it. The message never holds a key.
///
/// Its [#failure] has the vendor's code, such as `45000081`. Without one that is `http_` and a
/// status, or the kind in lower case.
public final class DoubaoException extends FailureException {
  private final Kind kind;
  private final String traceId;

  /// What went wrong, which decides whether trying again can help. The vendor's code does not: one
  /// code covers both passing and permanent faults.
  public enum Kind {
    /// The API key, or the app id and access key, were refused.
    CREDENTIALS(Failure.Kind.UNAUTHORIZED),
    /// The resource id is unknown, or the account has not enabled it.
    RESOURCE(Failure.Kind.FORBIDDEN, Failure.Parameter.RESOURCE),
    /// The speaker is unknown, not granted, or does not go with the resource id or model.
    SPEAKER(Failure.Kind.BAD_REQUEST, Failure.Parameter.VOICE),
    /// The model is unknown.
    MODEL(Failure.Kind.BAD_REQUEST, Failure.Parameter.MODEL),
    /// The account's allowance is used up.
    QUOTA(Failure.Kind.QUOTA),
    /// Something else in the request was refused.
    REQUEST(Failure.Kind.BAD_REQUEST),
    /// There was no audio to hear, or no text to pronounce.
    EMPTY(Failure.Kind.OTHER),
    /// The service sent something that cannot be read.
    PROTOCOL(Failure.Kind.BAD_RESPONSE),
    /// Too many requests or sessions at once.
    RATE_LIMIT(Failure.Kind.RATE_LIMITED),
    /// The service ended a session that got too little audio.
    IDLE(Failure.Kind.UNAVAILABLE),
    /// The service failed or is overloaded.
    SERVER(Failure.Kind.UNAVAILABLE),
    /// The connection could not be made, or ended early.
    CONNECTION(Failure.Kind.UNREACHABLE),
    /// The service did not answer, or did not read, in time.
    TIMEOUT(Failure.Kind.TIMEOUT);

    private final Failure.Kind general;

    @SuppressWarnings("ImmutableEnumChecker") // It comes from Set.of.
    private final Set<Failure.Parameter> named;

    Kind(Failure.Kind general, Failure.Parameter... named) {
      this.general = general;
      this.named = Set.of(named);
    }
  }

  public DoubaoException(String message, Kind kind, String code, String traceId) {
    super(Failure.of(kind.general, code, message).naming(kind.named), null);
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
