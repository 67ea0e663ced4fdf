package dev.antiphon.turn.internal.replay;

import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;

/// One line of a recording: fields with spaces between them, where text is quoted and escaped.
/// Reading throws [IllegalArgumentException] with the cause.
final class RecordingLine {
  private final String line;
  private int at;

  RecordingLine(String line) {
    this.line = line;
  }

  /// Escapes whatever could end a line, control a terminal or not survive UTF-8.
  static String quote(String text) {
    var quoted = new StringBuilder("\"");
    text.codePoints()
        .forEach(
            point -> {
              if (point == '"' || point == '\\') {
                quoted.append('\\').appendCodePoint(point);
              } else if (isPrintable(point)) {
                quoted.appendCodePoint(point);
              } else {
                for (char unit : Character.toChars(point)) {
                  quoted.append("\\u").append(HexFormat.of().toHexDigits(unit));
                }
              }
            });
    return quoted.append('"').toString();
  }

  private static boolean isPrintable(int point) {
    return switch (Character.getType(point)) {
      case Character.CONTROL,
          Character.FORMAT,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      default -> true;
    };
  }

  boolean hasMore() {
    while (at < line.length() && Character.isWhitespace(line.charAt(at))) {
      at++;
    }
    return at < line.length();
  }

  String word() {
    if (!hasMore()) {
      throw new IllegalArgumentException("the line ends too soon");
    }
    int from = at;
    while (at < line.length() && !Character.isWhitespace(line.charAt(at))) {
      at++;
    }
    return line.substring(from, at);
  }

  /// A keyword of the format, which is safe to print unquoted.
  String name() {
    String word = word();
    if (!word.matches("[a-z_]{1,64}")) {
      throw unexpected("a name", word);
    }
    return word;
  }

  /// A count, time, position or id.
  long integer() {
    String word = word();
    if (!word.matches("-?[0-9]{1,15}")) {
      throw unexpected("a whole number", word);
    }
    return Long.parseLong(word);
  }

  double number() {
    String word = word();
    try {
      return Double.parseDouble(word);
    } catch (NumberFormatException _) {
      throw unexpected("a number", word);
    }
  }

  <T> T oneOf(Map<String, T> choices) {
    String word = word();
    T chosen = choices.get(word);
    if (chosen == null) {
      throw unexpected("one of " + new TreeMap<>(choices).keySet(), word);
    }
    return chosen;
  }

  String text() {
    if (!hasMore() || line.charAt(at) != '"') {
      throw unexpected("quoted text", word());
    }
    var text = new StringBuilder();
    at++;
    for (char next = next(); next != '"'; next = next()) {
      text.append(next == '\\' ? escaped() : next);
    }
    return text.toString();
  }

  private char escaped() {
    char kind = next();
    if (kind == '"' || kind == '\\') {
      return kind;
    }
    String digits = kind == 'u' ? new String(new char[] {next(), next(), next(), next()}) : "";
    if (digits.isEmpty() || !digits.chars().allMatch(HexFormat::isHexDigit)) {
      throw unexpected("an escape", kind + digits);
    }
    return (char) HexFormat.fromHexDigits(digits);
  }

  private char next() {
    if (at == line.length()) {
      throw new IllegalArgumentException("the quoted text is not closed");
    }
    return line.charAt(at++);
  }

  void end() {
    if (hasMore()) {
      throw unexpected("the end of the line", word());
    }
  }

  static IllegalArgumentException unexpected(String wanted, String found) {
    String shown = found.substring(0, Math.min(found.length(), 40));
    return new IllegalArgumentException("expected " + wanted + ", but found " + quote(shown));
  }
}
