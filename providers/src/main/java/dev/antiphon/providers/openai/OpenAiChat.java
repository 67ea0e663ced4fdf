package dev.antiphon.providers.openai;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import java.net.http.HttpRequest;
import java.util.LinkedHashMap;
import java.util.Map;

/// An [Agent] that streams each reply from `/chat/completions`. It keeps no state between replies.
public final class OpenAiChat implements Agent {
  private static final int MAX_BYTES = 16 << 20;

  private final OpenAiEndpoint endpoint;
  private final JsonNode extraBody;
  private final Map<String, String> headers;

  public OpenAiChat(OpenAiEndpoint endpoint) {
    this(endpoint, Json.object(), Map.of());
  }

  private OpenAiChat(OpenAiEndpoint endpoint, JsonNode extraBody, Map<String, String> headers) {
    this.endpoint = endpoint;
    this.extraBody = extraBody;
    this.headers = headers;
  }

  /// This agent with fields to set in each request, such as `{"temperature":0.5}`. A null removes
  /// its field.
  ///
  /// @throws IllegalArgumentException if it is not a JSON object, or sets `messages`
  public OpenAiChat withExtraBody(String json) {
    JsonNode fields = Json.parse(json);
    if (!fields.isObject()) {
      throw new IllegalArgumentException(
          "The extra body must be a JSON object, such as {\"temperature\":0.5}");
    }
    if (fields.has("messages")) {
      throw new IllegalArgumentException("The extra body must not set messages");
    }
    return new OpenAiChat(endpoint, fields, headers);
  }

  /// This agent with more request headers. It is cheap enough to do for each call.
  ///
  /// @throws IllegalArgumentException if HTTP does not allow one of them
  public OpenAiChat withHeaders(Map<String, String> more) {
    more.forEach(
        (name, value) -> {
          try {
            HttpRequest.newBuilder().header(name, value);
          } catch (IllegalArgumentException e) { // Its message would quote the value.
            throw new IllegalArgumentException(
                "The header " + name + " is reserved, or holds a character that HTTP forbids");
          }
        });
    var all = new LinkedHashMap<>(headers);
    all.putAll(more);
    return new OpenAiChat(endpoint, extraBody, all);
  }

  /// Streams the reply. Interrupting the thread drops the connection.
  ///
  /// @throws StreamException if the server refuses, stalls or stops before it has finished
  @Override
  public void respond(Prompt prompt, Reply reply) throws InterruptedException {
    byte[] body = Json.bytes(ChatBody.of(endpoint.model, prompt, extraBody));
    try (var request = new ApiRequest(endpoint, "/chat/completions", MAX_BYTES)) {
      request.post("application/json", HttpRequest.BodyPublishers.ofByteArray(body), headers);
      new ChatAnswer(request, prompt, reply).read();
    }
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }
}
