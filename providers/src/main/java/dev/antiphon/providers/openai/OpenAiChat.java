package dev.antiphon.providers.openai;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.openai.ApiEndpoint;
import java.net.http.HttpRequest;
import java.util.LinkedHashMap;
import java.util.Map;

/// An [Agent] that streams each reply from `/chat/completions`. One serves many calls.
public final class OpenAiChat implements Agent {
  private static final System.Logger LOG = System.getLogger(OpenAiChat.class.getName());
  private static final int MAX_BYTES = 16 << 20;

  private final OpenAiEndpoint endpoint;
  private final JsonNode extraBody;
  private final Map<String, String> headers;
  private final int historyChars;

  public OpenAiChat(OpenAiEndpoint endpoint) {
    this(endpoint, Json.object(), Map.of(), Integer.MAX_VALUE);
  }

  private OpenAiChat(
      OpenAiEndpoint endpoint, JsonNode extraBody, Map<String, String> headers, int historyChars) {
    this.endpoint = endpoint;
    this.extraBody = extraBody;
    this.headers = headers;
    this.historyChars = historyChars;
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
    return new OpenAiChat(endpoint, fields, headers, historyChars);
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
    return new OpenAiChat(endpoint, extraBody, all, historyChars);
  }

  /// This agent sending about so many characters of a prompt's messages at most. By default it
  /// sends as much as the model takes.
  ///
  /// Long tool results are cut and the oldest messages left out. System messages and the caller's
  /// last turn always stay.
  public OpenAiChat withHistoryChars(int limit) {
    if (limit <= 0) {
      throw new IllegalArgumentException("The history's limit must be above zero");
    }
    return new OpenAiChat(endpoint, extraBody, headers, limit);
  }

  /// Streams the reply. A prompt that the model refuses as too long is trimmed and sent again.
  /// Interrupting the thread drops the connection.
  ///
  /// @throws StreamException if the server refuses, stalls or stops before it has finished
  @Override
  public void respond(Prompt prompt, Reply reply) throws InterruptedException {
    var chat =
        new ChatRequest(prompt, historyChars, part -> ChatBody.of(endpoint, part, extraBody));
    chat.shrinkIfPossible(endpoint.state.contextLimit.size());
    for (long trimmedTo = 0; ; ) {
      var request = endpoint.request("/chat/completions", MAX_BYTES);
      var answer = new ChatResponseReader(request, endpoint, prompt, reply);
      boolean taken = false;
      try (request) {
        request.post(chat.body(), headers);
        answer.read();
        taken = true;
        return;
      } catch (ApiEndpoint.Refusal refusal) {
        if (answer.hasSpoken() || !ContextLimit.isExceeded(refusal)) {
          throw refusal;
        }
        long size = chat.shrink();
        if (size < 0) {
          throw refusal;
        }
        trimmedTo = ContextLimit.isOfReplyLimit(refusal) ? 0 : size;
      } finally {
        // A reply that the caller interrupts has shown the size as well as a whole one.
        if (trimmedTo > 0 && (taken || answer.hasSpoken())) {
          rememberContextLimit(trimmedTo);
        }
      }
    }
  }

  private void rememberContextLimit(long size) {
    endpoint.state.contextLimit.remember(size);
    LOG.log(
        System.Logger.Level.WARNING,
        endpoint + " refused a prompt as too long, so prompts are trimmed to " + size + " bytes");
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }
}
