package dev.antiphon.providers.internal.openai;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;

/// Reads what a model wrote in one message or delta, as a string or in parts.
public final class MessageContent {
  private MessageContent() {}

  /// Its words, a refusal included and reasoning left out; or none if any of it is not text.
  public static Optional<String> of(JsonNode message) {
    var words = new StringBuilder();
    boolean readable =
        (message.isObject() || message.isNull() || message.isMissingNode())
            && message.path("audio").isEmpty()
            && message.path("images").isEmpty()
            && append(message.path("content"), words)
            && append(message.path("refusal"), words);
    return readable ? Optional.of(words.toString()) : Optional.empty();
  }

  /// Whether it holds reasoning, in a field or a part of its own.
  public static boolean hasReasoning(JsonNode message) {
    return !message.path("reasoning").asText("").isEmpty()
        || !message.path("reasoning_content").asText("").isEmpty()
        || message.path("content").findValue("thinking") != null;
  }

  private static boolean append(JsonNode content, StringBuilder words) {
    return switch (content.getNodeType()) {
      case NULL, MISSING -> true;
      case STRING -> {
        words.append(content.textValue());
        yield true;
      }
      case ARRAY -> content.valueStream().allMatch(part -> append(part, words));
      case OBJECT ->
          switch (content.path("type").asText("text")) {
            case "text", "output_text" -> content.has("text") && append(content.get("text"), words);
            case "refusal" -> content.has("refusal") && append(content.get("refusal"), words);
            // A reference is Mistral's footnote: the numbers of sources, and no words.
            case "thinking", "redacted_thinking", "reasoning", "reference" -> true;
            default -> false;
          };
      default -> false;
    };
  }
}
