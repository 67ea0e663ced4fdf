package dev.antiphon.internal.transport;

/// Input after which no more frames can be read. Its message is the close frame's reason.
final class ProtocolViolation extends Exception {
  final int code;
  final String reason;

  ProtocolViolation(int code, String reason) {
    super(reason, null, false, false);
    this.code = code;
    this.reason = reason;
  }
}
