package dev.antiphon.providers.internal.classify;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.openai.ApiRequest;
import java.util.Map;

/// DashScope's JSON mode, which needs thinking off and the word "JSON" in the prompt.
final class JsonModeChat extends ChatProtocol {

  @Override
  String complete(ObjectNode body, ApiRequest http) throws InterruptedException {
    body.putObject("response_format").put("type", "json_object");
    body.put("enable_thinking", false).put("stream", false);
    http.post(body.put("temperature", 0).put("max_tokens", MAX_TOKENS), Map.of());
    return readWhole(http);
  }
}
