package dev.antiphon.internal.transport;

/// The protocol's numbers.
final class Rfc6455 {
  static final int FINAL_BIT = 0x80;
  static final int RESERVED_BITS = 0x70;
  static final int OPCODE_BITS = 0x0F;
  static final int MASK_BIT = 0x80;
  static final int LENGTH_BITS = 0x7F;
  static final int LENGTH_IN_2_BYTES = 126;
  static final int LENGTH_IN_8_BYTES = 127;
  static final int MAX_CONTROL_BYTES = 125;

  static final int CONTINUATION = 0;
  static final int TEXT = 1;
  static final int BINARY = 2;
  static final int CLOSE = 8;
  static final int PING = 9;
  static final int PONG = 10;

  static final int NORMAL = 1000;
  static final int GOING_AWAY = 1001;
  static final int PROTOCOL_ERROR = 1002;
  static final int POLICY_VIOLATION = 1008;
  static final int TOO_BIG = 1009;
  static final int INTERNAL_ERROR = 1011;

  private Rfc6455() {}

  /// Whether a close frame may carry this code.
  static boolean isCloseCode(int code) {
    return (code >= 1000 && code <= 1003)
        || (code >= 1007 && code <= 1014)
        || (code >= 3000 && code <= 4999);
  }
}
