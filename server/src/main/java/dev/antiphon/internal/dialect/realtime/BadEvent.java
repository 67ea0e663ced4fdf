package dev.antiphon.internal.dialect.realtime;

import org.jspecify.annotations.Nullable;

/// A client's mistake. It is answered with an `error` event, and the call goes on.
final class BadEvent extends RuntimeException {
  private static final int QUOTED_CHARACTERS = 48;

  private final String code;
  private final @Nullable String param;

  BadEvent(String code, String message, @Nullable String param) {
    super(message, null, false, false);
    this.code = code;
    this.param = param;
  }

  static BadEvent invalid(String param, String why) {
    return new BadEvent("invalid_value", "Invalid '" + param + "': " + why + ".", param);
  }

  String code() {
    return code;
  }

  @Nullable String param() {
    return param;
  }

  /// The start of a client's text, for a message.
  static String shorten(String text) {
    return text.codePointCount(0, text.length()) <= QUOTED_CHARACTERS
        ? text
        : text.substring(0, text.offsetByCodePoints(0, QUOTED_CHARACTERS)) + "…";
  }
}
