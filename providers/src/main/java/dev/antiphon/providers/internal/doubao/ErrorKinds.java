package dev.antiphon.providers.internal.doubao;

import dev.antiphon.media.Chunk;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/// Sorts the vendor's errors: by their text first, because the common codes cover both passing and
/// permanent faults, then by code, then by HTTP status.
public final class ErrorKinds {
  private record Rule(Pattern text, Kind kind) {
    Rule(String text, Kind kind) {
      this(Pattern.compile(text, Pattern.CASE_INSENSITIVE), kind);
    }
  }

  private static final List<Rule> BY_TEXT =
      List.of(
          new Rule("quota exceeded.*lifetime|lifetime.*quota exceeded", Kind.QUOTA),
          new Rule("quota exceeded", Kind.RATE_LIMIT),
          new Rule("invalid x-api-key|requested grant not found", Kind.CREDENTIALS),
          new Rule("requested resource not granted", Kind.RESOURCE),
          new Rule(
              "speaker permission denied|mismatched with speaker|InvalidSpeaker", Kind.SPEAKER),
          new Rule(
              "found unknown escape character|autoAssignedSequence|payload unmarshal|single request size too large",
              Kind.REQUEST));

  /// A refused parameter has no code of its own, but its text names it.
  private static final List<Rule> BY_PARAMETER =
      List.of(
          new Rule("speaker|voice", Kind.SPEAKER),
          new Rule("resource", Kind.RESOURCE),
          new Rule("model", Kind.MODEL));

  private ErrorKinds() {}

  /// The kind of a Doubao adapter's error EOS, which has kept only the text and the code.
  public static Kind of(Chunk.Failure failure) {
    for (Kind kind : Kind.values()) {
      if (kind.name().equalsIgnoreCase(failure.code())) {
        return kind;
      }
    }
    return of(failure.message(), failure.code());
  }

  /// Sorts an error by its text and its code, which is the vendor's or `http_` and a status.
  static Kind of(String text, String code) {
    return ofText(text).orElseGet(() -> ofCode(text, code));
  }

  static Optional<Kind> ofText(String text) {
    return first(BY_TEXT, text);
  }

  private static Kind ofCode(String text, String code) {
    return switch (code) {
      case "45000010", "http_401" -> Kind.CREDENTIALS;
      case "45000030", "http_403" -> Kind.RESOURCE;
      case "45002000" -> Kind.SPEAKER;
      case "http_402" -> Kind.QUOTA;
      case "45000002", "45002001" -> Kind.EMPTY;
      case "45000003", "45000014", "45000081", "52000033", "52000042" -> Kind.IDLE;
      case "45000292", "http_429" -> Kind.RATE_LIMIT;
      case "45000000", "45000001", "42000020", "http_400" ->
          first(BY_PARAMETER, text).orElse(Kind.REQUEST);
      default -> code.matches("4\\d{7}|http_[1-4]\\d\\d") ? Kind.REQUEST : Kind.SERVER;
    };
  }

  private static Optional<Kind> first(List<Rule> rules, String text) {
    return rules.stream()
        .filter(rule -> rule.text().matcher(text).find())
        .map(Rule::kind)
        .findFirst();
  }
}
