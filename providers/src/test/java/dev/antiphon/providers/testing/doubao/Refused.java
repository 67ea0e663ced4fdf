package dev.antiphon.providers.testing.doubao;

/// Thrown by a check that the client has failed.
final class Refused extends RuntimeException {
  static final int BAD_REQUEST = 45000000;
  static final int BAD_PARAMETER = 45000001;
  static final int BAD_AUDIO = 45000151;

  private static final long serialVersionUID = 1;

  final transient Refusal refusal;

  Refused(Refusal refusal) {
    super(refusal.code() + " " + refusal.text());
    this.refusal = refusal;
  }

  Refused(int code, String text) {
    this(new Refusal(400, code, text));
  }

  static void unless(boolean acceptable, Refusal refusal) {
    if (!acceptable) {
      throw new Refused(refusal);
    }
  }

  static void unless(boolean acceptable, int code, String text) {
    if (!acceptable) {
      throw new Refused(code, text);
    }
  }

  /// For what the real service takes but no adapter uses.
  static Refused notSimulated(String what) {
    return new Refused(BAD_REQUEST, what + " is not simulated");
  }
}
