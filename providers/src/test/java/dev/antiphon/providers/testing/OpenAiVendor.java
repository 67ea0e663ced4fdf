package dev.antiphon.providers.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import dev.antiphon.providers.testing.OpenAiSimulator.Refusal;
import java.util.List;

/// Whose server the [OpenAiSimulator] plays. Each adds its own refusals to [OpenAiRules], in its
/// own shape of error. They come from vendors' docs and users' reports, not from runs.
public enum OpenAiVendor {
  /// Takes whatever the common rules allow.
  GENERIC,
  /// With a reasoning model.
  OPENAI,
  /// Behind API Management, with an API version older than `stream_options`.
  AZURE,
  GEMINI,
  /// In thinking mode.
  DEEPSEEK,
  MISTRAL,
  GROQ,
  /// Ignores `max_completion_tokens`; the simulator refuses it, so that a test sees the mistake.
  OLLAMA,
  /// With a template that has no system role, as Gemma 2's.
  VLLM,
  /// Speaks at 22,050 Hz, and does not say so of its `pcm`.
  SPEACHES;

  /// What Gemini attaches to the first call of a reply.
  static String signatureOf(String callId) {
    return "signature-of-" + callId;
  }

  /// What DeepSeek thinks before the first call of a reply.
  static String reasoningBefore(String callId) {
    return "I need " + callId;
  }

  String callId(int number) {
    return this == MISTRAL ? "Mis%06d".formatted(number) : "call_" + number;
  }

  int speechRate() {
    return this == SPEACHES ? 22_050 : OpenAiSimulator.SPEECH_RATE;
  }

  void checkKey(Headers headers, String key) {
    String given = headers.getFirst("Authorization");
    if (this == AZURE) {
      String subscription = headers.getFirst("api-key");
      if (!key.equals(subscription)) {
        throw Refusal.shaped(
            401,
            "{'statusCode':401,'message':%s}",
            "Access denied due to %s subscription key."
                .formatted(subscription == null ? "missing" : "invalid"));
      }
    } else if (!key.isEmpty() && !("Bearer " + key).equals(given)) {
      throw new Refusal(401, "invalid_api_key", "Incorrect API key provided: " + given);
    }
  }

  void checkChat(JsonNode body) {
    JsonNode messages = body.path("messages");
    for (JsonNode message : messages) {
      require(
          this == DEEPSEEK || !message.has("reasoning_content"),
          "property 'reasoning_content' is unsupported");
      require(
          this == GEMINI || message.findValue("extra_content") == null,
          "property 'extra_content' is unsupported");
      if (message.has("tool_calls")) {
        checkCalls(message);
      }
    }
    switch (this) {
      case OPENAI ->
          require(
              !body.has("max_tokens"),
              "Unsupported parameter: 'max_tokens' is not supported with this model. Use"
                  + " 'max_completion_tokens' instead.");
      case AZURE ->
          require(
              !body.has("stream_options"),
              "Unrecognized request argument supplied: stream_options");
      case MISTRAL -> {
        for (String field : List.of("stream_options", "max_completion_tokens")) {
          if (body.has(field)) {
            throw Refusal.shaped(
                422,
                "{'object':'error','message':{'detail':[{'type':'extra_forbidden','loc':['body',%s],"
                    + "'msg':'Extra inputs are not permitted'}]}}",
                field);
          }
        }
      }
      case OLLAMA -> require(!body.has("max_completion_tokens"), "The limit would be ignored");
      case VLLM ->
          require(!messages.at("/0/role").asText().equals("system"), "System role not supported");
      default -> {}
    }
  }

  private void checkCalls(JsonNode message) {
    JsonNode first = message.at("/tool_calls/0");
    String firstId = first.path("id").asText();
    if (this == GEMINI) {
      String signature = first.at("/extra_content/google/thought_signature").asText();
      require(
          signature.equals(signatureOf(firstId))
              || signature.equals("skip_thought_signature_validator"),
          "Function call is missing a thought_signature in functionCall parts.");
    }
    require(
        this != DEEPSEEK || message.path("reasoning_content").isTextual(),
        "The `reasoning_content` in the thinking mode must be passed back to the API.");
    for (JsonNode call : message.path("tool_calls")) {
      String id = call.path("id").asText();
      require(
          this != MISTRAL || id.matches("[a-zA-Z0-9]{9}"),
          "Tool call id was " + id + " but must be a-z, A-Z, 0-9, with a length of 9.");
      require(
          this != OPENAI || id.length() <= 40,
          "Invalid 'messages[1].tool_calls[0].id': string too long. Expected a string with"
              + " maximum length 40.");
    }
  }

  void checkSpeech(JsonNode body) {
    if (this == GROQ) {
      require(
          body.path("response_format").asText().equals("wav"),
          "response_format must be one of [wav]");
      require(body.path("input").asText().length() <= 200, "input must be at most 200 characters");
    }
  }

  /// The refusal of a prompt that the context cannot hold.
  Refusal tooLong() {
    return switch (this) {
      case GEMINI ->
          refusal("The input token count (9) exceeds the maximum number of tokens allowed (8).");
      case MISTRAL ->
          refusal("Prompt contains 9 tokens, too large for model with 8 maximum context length");
      case GROQ ->
          new Refusal(413, "rate_limit_exceeded", "Request too large: Limit 8, Requested 9");
      case OLLAMA -> refusal("request (9 tokens) exceeds the available context size (8 tokens)");
      case OPENAI, AZURE ->
          new Refusal(400, "context_length_exceeded", "Please reduce the length of the messages.");
      default ->
          refusal("This model's maximum context length is 8 tokens. However, you requested 9.");
    };
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      throw refusal(message);
    }
  }

  private Refusal refusal(String message) {
    return switch (this) {
      case GEMINI ->
          Refusal.shaped(
              400, "[{'error':{'code':400,'message':%s,'status':'INVALID_ARGUMENT'}}]", message);
      case MISTRAL, VLLM -> Refusal.shaped(400, "{'object':'error','message':%s}", message);
      default -> new Refusal(400, "invalid_request_error", message);
    };
  }
}
