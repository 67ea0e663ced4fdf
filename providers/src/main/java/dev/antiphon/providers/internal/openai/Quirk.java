package dev.antiphon.providers.internal.openai;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/// A change to a request's body that some servers need, and the refusal by which they ask for it.
///
/// The most specific come first, because some refusals quote the whole request.
enum Quirk {
  /// OpenAI's reasoning models. Ollama ignores the newer name, and Mistral refuses it.
  MAX_COMPLETION_TOKENS("max_completion_tokens", Quirk::renameTokenLimit),

  /// Mistral takes ids of nine letters and digits, and OpenAI at most 40 characters.
  SHORT_CALL_IDS("tool call ids? |tool_call(?:s\\[\\d+]\\.|_)id.{0,20}too long", Quirk::shortenIds),

  /// Gemini, for a tool call that it did not make or whose signature is lost.
  SIGNED_CALLS("thought_?signature", Quirk::addPlaceholderSignatures),

  /// DeepSeek, for the same.
  REASONING_REQUIRED(
      "reasoning_content.{0,60}(?:passed back|missing)|missing.{0,9}reasoning_content",
      Quirk::addEmptyReasoning),

  /// A server that does not take back what it sent.
  NO_REASONING(
      "\\A(?=.*(?:reasoning_content|reasoning_details|extra_content))"
          + "(?=.*(?:unsupported|unknown|unrecognized|not (?:permitted|allowed|supported)))",
      Quirk::removeReasoning),

  NO_SYSTEM_ROLE(
      "system role not supported|does not support .system|developer instruction is not enabled",
      Quirk::moveSystemToUser),

  /// Strict templates, for a history that is sent as it was said.
  ALTERNATING_ROLES("roles must alternate|successive user|should alternate", Quirk::alternateRoles),

  /// OpenAI streams some models only to organisations that it has verified.
  NO_STREAMING(
      "verified to stream|'stream' does not support true",
      body -> body.remove(List.of("stream", "stream_options"))),

  /// Mistral, and Azure's older API versions.
  NO_STREAM_OPTIONS("stream_options|include_usage", body -> body.remove("stream_options")),

  /// A speech server that has only bare samples.
  NO_WAV("format|wav", Quirk::askForPcm);

  private final Pattern refusal;

  @SuppressWarnings("ImmutableEnumChecker") // None has state.
  private final Consumer<ObjectNode> change;

  Quirk(String refusal, Consumer<ObjectNode> change) {
    this.refusal = Pattern.compile(refusal, Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    this.change = change;
  }

  boolean isAskedForBy(String text) {
    return refusal.matcher(text).find();
  }

  void applyTo(ObjectNode body) {
    change.accept(body);
  }

  private static void renameTokenLimit(ObjectNode body) {
    JsonNode limit = body.remove("max_tokens");
    if (limit != null) {
      body.putIfAbsent("max_completion_tokens", limit);
    }
  }

  private static void shortenIds(ObjectNode body) {
    var ids = new HashMap<String, String>();
    UnaryOperator<String> shorten =
        id ->
            id.matches("[a-zA-Z0-9]{9}")
                ? id
                : ids.computeIfAbsent(id, _ -> "c" + (10_000_000 + ids.size()));
    for (JsonNode message : body.path("messages")) {
      for (JsonNode call : message.path("tool_calls")) {
        ((ObjectNode) call).put("id", shorten.apply(call.path("id").asText()));
      }
      if (message.has("tool_call_id")) {
        String id = message.path("tool_call_id").asText();
        ((ObjectNode) message).put("tool_call_id", shorten.apply(id));
      }
    }
  }

  /// The value is the one that Gemini's docs give for a history from elsewhere.
  private static void addPlaceholderSignatures(ObjectNode body) {
    for (JsonNode message : body.path("messages")) {
      if (message.at("/tool_calls/0") instanceof ObjectNode first && !first.has("extra_content")) {
        first
            .withObject("/extra_content/google")
            .put("thought_signature", "skip_thought_signature_validator");
      }
    }
  }

  private static void addEmptyReasoning(ObjectNode body) {
    for (JsonNode message : body.path("messages")) {
      if (message.path("role").asText().equals("assistant") && !message.has("reasoning_content")) {
        ((ObjectNode) message).put("reasoning_content", "");
      }
    }
  }

  private static void removeReasoning(ObjectNode body) {
    for (JsonNode message : body.path("messages")) {
      ((ObjectNode) message)
          .remove(List.of("reasoning_content", "reasoning_details", "extra_content"));
      message.path("tool_calls").forEach(call -> ((ObjectNode) call).remove("extra_content"));
    }
  }

  private static void moveSystemToUser(ObjectNode body) {
    if (body.at("/messages/0") instanceof ObjectNode first
        && first.path("role").asText().equals("system")) {
      first.put("role", "user");
      if (body.at("/messages/1/role").asText().equals("user")) {
        String next = body.withArrayProperty("messages").remove(1).path("content").asText();
        first.put("content", first.path("content").asText() + "\n\n" + next);
      }
    }
  }

  private static void alternateRoles(ObjectNode body) {
    var messages = new ArrayList<JsonNode>();
    String previous = "system";
    for (JsonNode message : body.path("messages")) {
      String role = message.path("role").asText();
      if (role.equals("assistant") && previous.equals("system")) {
        messages.add(body.objectNode().put("role", "user").put("content", "…"));
      }
      if (role.equals(previous) && !messages.isEmpty() && !role.equals("tool")) {
        var last = (ObjectNode) messages.getLast();
        last.put(
            "content", last.path("content").asText() + "\n" + message.path("content").asText());
      } else {
        messages.add(message);
      }
      previous = role;
    }
    if (!messages.isEmpty()) {
      body.putArray("messages").addAll(messages);
    }
  }

  private static void askForPcm(ObjectNode body) {
    if (body.path("response_format").asText().equals("wav")) {
      body.put("response_format", "pcm");
    }
  }
}
