package dev.antiphon.providers.openai;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Prompt.ToolChoice;
import dev.antiphon.agent.Tool;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.http.Json;

/// The body of a chat request.
final class ChatBody {
  private ChatBody() {}

  static ObjectNode of(OpenAiEndpoint endpoint, Prompt prompt, JsonNode extraBody) {
    ObjectNode body = Json.object().put("model", endpoint.model).put("stream", true);
    body.putObject("stream_options").put("include_usage", true);
    body.set("messages", ChatMessages.of(prompt, endpoint.state.origins));
    prompt.maxOutputTokens().ifPresent(limit -> body.put("max_tokens", limit));
    addTools(body, prompt);
    Json.override(body, extraBody);
    return body;
  }

  /// Ollama ignores `tool_choice`, and llama.cpp ignores one that names a tool. So a tool that may
  /// not be called is not offered.
  private static void addTools(ObjectNode body, Prompt prompt) {
    ToolChoice choice = prompt.toolChoice();
    for (Tool.Spec tool : prompt.tools()) {
      boolean allowed =
          switch (choice) {
            case ToolChoice.Named(String name) -> name.equals(tool.name());
            case ToolChoice.Mode mode -> mode != ToolChoice.Mode.NONE;
          };
      if (allowed) {
        JsonNode parameters = Json.parse(tool.parameters());
        if (!parameters.isObject()) {
          throw new StreamException("The parameters of " + tool.name() + " are not a JSON object");
        }
        body.withArrayProperty("tools")
            .addObject()
            .put("type", "function")
            .putObject("function")
            .put("name", tool.name())
            .put("description", tool.description())
            .set("parameters", parameters);
      }
    }
    if (choice instanceof ToolChoice.Named && !body.has("tools")) {
      throw new StreamException("The chosen tool is not among those offered");
    }
    if (choice != ToolChoice.Mode.AUTO && body.has("tools")) {
      body.put("tool_choice", "required");
    }
  }
}
