package dev.antiphon.internal.call;

/// Something that a client is told went wrong. The message is safe to send.
public record Problem(Kind kind, String message) {
  public static final Problem TAKEN_OVER =
      new Problem(Kind.TAKEN_OVER, "The call goes on over another connection. Do not reconnect.");

  /// What went wrong; each dialect has its own code for it.
  public enum Kind {
    NOTHING_TO_COMMIT,
    NOTHING_TO_CANCEL,
    RESPONSE_ALREADY_ACTIVE,
    UNKNOWN_ITEM_TO_RETRIEVE,
    UNKNOWN_ITEM,
    DUPLICATE_ITEM_ID,
    UNKNOWN_FUNCTION_CALL,
    NOT_A_SPOKEN_REPLY,
    LIMIT_EXCEEDED,
    /// The call's pipeline cannot do what was asked.
    UNSUPPORTED,
    RECOGNITION_FAILED,
    AGENT_FAILED,
    SYNTHESIS_FAILED,
    /// A speech-to-speech service failed.
    SERVICE_FAILED,
    CALL_EXPIRED,
    /// The call expired early, because nothing happened on it.
    CALL_IDLE,
    TAKEN_OVER,
    INTERNAL
  }
}
