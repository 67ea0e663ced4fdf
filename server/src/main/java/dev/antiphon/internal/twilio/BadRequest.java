package dev.antiphon.internal.twilio;

/// Why a webhook request or a stream is refused. The reason is safe to send and to log.
final class BadRequest extends Exception {
  final String reason;

  BadRequest(String reason) {
    super(reason, null, false, false);
    this.reason = reason;
  }
}
