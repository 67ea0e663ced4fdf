package dev.antiphon.internal.dialect.twilio;

import java.util.Map;

/// The webhook's answers.
final class Twiml {
  private static final String PROLOGUE = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

  /// The call is never answered, and the caller hears the busy signal.
  static final String BUSY = PROLOGUE + "<Response><Reject reason=\"busy\"/></Response>\n";

  private Twiml() {}

  /// With nothing after `<Connect>`, the call ends when the stream does.
  static String connect(String url, Map<String, String> parameters) throws BadRequest {
    var xml = new StringBuilder(PROLOGUE);
    xml.append("<Response><Connect><Stream url=\"%s\">\n".formatted(escaped(url)));
    for (Map.Entry<String, String> pair : parameters.entrySet()) {
      xml.append(
          "<Parameter name=\"%s\" value=\"%s\"/>\n"
              .formatted(escaped(pair.getKey()), escaped(pair.getValue())));
    }
    return xml.append("</Stream></Connect></Response>\n").toString();
  }

  private static String escaped(String text) throws BadRequest {
    var out = new StringBuilder();
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '&' -> out.append("&amp;");
        case '<' -> out.append("&lt;");
        case '>' -> out.append("&gt;");
        case '"' -> out.append("&quot;");
        // A parser would turn these into spaces.
        case '\t', '\n', '\r' -> out.append("&#").append((int) c).append(';');
        default -> {
          if (c < ' ' || c >= 0xFFFE) {
            throw new BadRequest(
                "A parameter holds a character that XML cannot.",
                "It is U+%04X.".formatted((int) c));
          }
          out.append(c);
        }
      }
    }
    return out.toString();
  }
}
