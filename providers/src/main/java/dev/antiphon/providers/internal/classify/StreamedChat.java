package dev.antiphon.providers.internal.classify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeoutException;

/// Any compatible service, so the request holds only fields that all of them take.
final class StreamedChat extends Chat {
  private static final String DATA = "data:";

  private final boolean disableThinking;
  private final JsonNode extraBody;

  StreamedChat(boolean disableThinking, JsonNode extraBody) {
    this.disableThinking = disableThinking;
    this.extraBody = extraBody;
  }

  @Override
  String complete(ObjectNode body, Post post)
      throws IOException, TimeoutException, InterruptedException {
    body.put("stream", true);
    if (disableThinking) {
      body.putObject("thinking").put("type", "disabled");
    }
    for (Map.Entry<String, JsonNode> field : extraBody.properties()) {
      if (field.getValue().isNull()) {
        body.remove(field.getKey());
      } else {
        body.set(field.getKey(), field.getValue());
      }
    }
    post.send(body);
    return post.isAnsweredInJson() ? readWhole(post) : readStream(post);
  }

  /// Stops at the finish, since the usage that may follow is not worth a wait.
  private static String readStream(Post post)
      throws IOException, TimeoutException, InterruptedException {
    var text = new StringBuilder();
    String finishReason = "";
    for (String line; finishReason.isEmpty() && (line = post.readLine()) != null; ) {
      String data = line.startsWith(DATA) ? line.substring(DATA.length()).strip() : "";
      if (data.equals("[DONE]")) {
        break;
      }
      if (!data.isEmpty()) {
        JsonNode choice = post.checked(data).path("choices").path(0);
        text.append(words(choice.path("delta"), post.model));
        finishReason = Json.text(choice.path("finish_reason"));
      }
    }
    post.release();
    return finished(text.toString(), finishReason, post.model);
  }
}
