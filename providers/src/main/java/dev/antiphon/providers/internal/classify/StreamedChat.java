package dev.antiphon.providers.internal.classify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.openai.ApiRequest;
import dev.antiphon.providers.internal.openai.ChatEvents;
import java.util.Map;

/// Any compatible service, so the request holds only fields that all of them take.
final class StreamedChat extends ChatProtocol {
  private final boolean disableThinking;
  private final JsonNode extraBody;

  StreamedChat(boolean disableThinking, JsonNode extraBody) {
    this.disableThinking = disableThinking;
    this.extraBody = extraBody;
  }

  @Override
  String complete(ObjectNode body, ApiRequest http) throws InterruptedException {
    body.put("stream", true);
    if (disableThinking) {
      body.putObject("thinking").put("type", "disabled");
    }
    Json.override(body, extraBody);
    http.post(body, Map.of());
    return http.contentType().startsWith("application/json") ? readWhole(http) : readStream(http);
  }

  /// Stops at the finish, since the usage that may follow is not worth a wait.
  private static String readStream(ApiRequest http) throws InterruptedException {
    var text = new StringBuilder();
    String finishReason = "";
    var events = new ChatEvents(http);
    for (JsonNode chunk; finishReason.isEmpty() && (chunk = events.next()) != null; ) {
      http.progress();
      JsonNode choice = chunk.path("choices").path(0);
      text.append(words(choice.path("delta"), http));
      finishReason = Json.text(choice, "finish_reason");
    }
    http.release();
    return finished(text.toString(), finishReason, http);
  }
}
