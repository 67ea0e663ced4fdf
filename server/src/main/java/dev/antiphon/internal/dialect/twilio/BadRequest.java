package dev.antiphon.internal.dialect.twilio;

/// Why a webhook request or a stream is refused.
final class BadRequest extends Exception {
  /// One of a few fixed texts, and so safe to log.
  final String reason;

  /// For the client alone, since it may quote the request.
  final String answer;

  BadRequest(String reason) {
    this(reason, "");
  }

  BadRequest(String reason, String detail) {
    super(reason, null, false, false);
    this.reason = reason;
    answer = detail.isEmpty() ? reason : reason + " " + detail;
  }
}
