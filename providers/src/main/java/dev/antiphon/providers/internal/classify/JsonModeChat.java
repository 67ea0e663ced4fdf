package dev.antiphon.providers.internal.classify;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.concurrent.TimeoutException;

/// DashScope's JSON mode, which needs thinking off and the word "JSON" in the prompt.
final class JsonModeChat extends Chat {

  @Override
  String complete(ObjectNode body, Post post)
      throws IOException, TimeoutException, InterruptedException {
    body.putObject("response_format").put("type", "json_object");
    body.put("enable_thinking", false).put("stream", false);
    post.send(body.put("temperature", 0).put("max_tokens", MAX_TOKENS));
    return readWhole(post);
  }
}
