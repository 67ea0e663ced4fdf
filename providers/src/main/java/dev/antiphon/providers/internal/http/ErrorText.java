package dev.antiphon.providers.internal.http;

import java.net.ConnectException;
import java.nio.channels.UnresolvedAddressException;
import java.util.regex.Pattern;

/// Wording that every vendor's failures share.
public final class ErrorText {
  private static final int MAX_QUOTE_CHARS = 300;
  private static final Pattern BLANKS = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Z}]+");

  private ErrorText() {}

  /// A server's text on one short line, without the key, if it echoes that.
  public static String quote(String text, String key) {
    String safe = key.isEmpty() ? text : text.replace(key, "[key]");
    String line = BLANKS.matcher(safe).replaceAll(" ").strip();
    return line.codePointCount(0, line.length()) <= MAX_QUOTE_CHARS
        ? line
        : line.substring(0, line.offsetByCodePoints(0, MAX_QUOTE_CHARS)) + "…";
  }

  public static String whyUnreachable(ConnectException failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return root instanceof UnresolvedAddressException
        ? "its host name is unknown"
        : "no connection was accepted";
  }
}
