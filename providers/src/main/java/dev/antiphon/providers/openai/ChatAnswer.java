package dev.antiphon.providers.openai;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.media.StreamException;
import java.time.Duration;

/// Reads one chat completion into a [Reply].
///
/// Only words and tool calls move the deadline. Reasoning does not, since the caller hears nothing
/// while it lasts.
final class ChatAnswer {
  /// How long the usage may follow the finish.
  private static final Duration USAGE_WAIT = Duration.ofSeconds(1);

  private final ApiRequest request;
  private final Prompt prompt;
  private final Reply reply;
  private final ThinkFilter thoughts = new ThinkFilter();
  private final ToolCalls toolCalls;
  private JsonNode usage = Json.object();
  private String finishReason = "";
  private boolean spoke;
  private boolean reasoning;

  ChatAnswer(ApiRequest request, Prompt prompt, Reply reply) {
    this.request = request;
    this.prompt = prompt;
    this.reply = reply;
    this.toolCalls = new ToolCalls(request);
  }

  void read() throws InterruptedException {
    if (request.contentType().startsWith("application/json")) { // The server does not stream.
      JsonNode completion = request.readJson();
      if (!completion.path("choices").path(0).has("message")) {
        throw request.unexpected("no completion", completion.toString());
      }
      accept(completion, "message");
    } else if (request.contentType().startsWith("text/html")) {
      throw request.unexpected("a web page, so check the base URL", request.readError());
    } else {
      readStream();
    }
    finish();
  }

  private void readStream() throws InterruptedException {
    try {
      if (readUntilDone()) {
        request.release();
      } else if (finishReason.isEmpty()) {
        throw request.failure("ended its stream before the reply was finished", "incomplete", true);
      }
    } catch (StreamException e) {
      if (!finishReason.isEmpty()) {
        return; // Only the usage was lost.
      }
      if (reasoning && e.failure().code().equals(ApiRequest.TIMEOUT)) {
        String advice = "; the model was still reasoning, which the extra body can turn off";
        throw new StreamException(e.getMessage() + advice, ApiRequest.TIMEOUT, true, null);
      }
      throw e;
    }
  }

  private boolean readUntilDone() throws InterruptedException {
    var lines = new Lines(request);
    for (String line = lines.next(); line != null; line = lines.next()) {
      if (reply.isCancelled()) {
        throw new InterruptedException("The reply was cancelled");
      }
      if (line.startsWith("error:")) {
        throw request.refusal(line.substring("error:".length()));
      }
      String data = line.startsWith("data:") ? line.substring("data:".length()).strip() : "";
      if (data.equals("[DONE]")) {
        return true;
      }
      if (!data.isEmpty()) {
        accept(request.checked(data), "delta");
      }
    }
    return false;
  }

  private void accept(JsonNode chunk, String field) {
    if (chunk.path("usage").isObject()) { // Some servers send a running total.
      usage = chunk.path("usage");
    }
    JsonNode choice = chunk.path("choices").path(0);
    JsonNode delta = choice.path(field);
    say(thoughts.accept(Json.text(delta, "content")));
    reasoning |=
        thoughts.isThinking()
            || !Json.text(delta, "reasoning").isEmpty()
            || !Json.text(delta, "reasoning_content").isEmpty();
    if (toolCalls.accept(delta.path("tool_calls"))) {
      progress();
    }
    if (finishReason.isEmpty()) {
      finishReason = Json.text(choice, "finish_reason");
      if (!finishReason.isEmpty()) {
        request.waitAtMost(USAGE_WAIT);
      }
    }
  }

  private void say(String text) {
    if (!text.isBlank()) {
      reply.say(spoke ? text : text.stripLeading());
      spoke = true;
      progress();
    } else if (spoke && !text.isEmpty()) {
      reply.say(text);
    }
  }

  private void progress() {
    reasoning = false;
    request.progress();
  }

  private void finish() {
    say(thoughts.rest());
    if (!usage.isEmpty()) {
      reply.countTokens(
          usage.path("prompt_tokens").asInt(), usage.path("completion_tokens").asInt());
    }
    switch (finishReason) {
      case "length" -> reply.markIncomplete();
      case "content_filter", "error", "abort" ->
          throw request.failure("stopped the reply: " + finishReason, finishReason, false);
      default -> toolCalls.complete(prompt).forEach(reply::callTool);
    }
  }
}
