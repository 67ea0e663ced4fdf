package dev.antiphon.providers.openai;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.agent.Tool;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.openai.ApiRequest;
import dev.antiphon.providers.internal.openai.ChatEvents;
import dev.antiphon.providers.internal.openai.MarkupFilter;
import dev.antiphon.providers.internal.openai.MarkupFilter.Beginning;
import dev.antiphon.providers.internal.openai.MessageContent;
import dev.antiphon.providers.internal.session.EmptyAnswer;
import dev.antiphon.providers.internal.session.Failure;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Reads one chat completion into a [Reply].
///
/// Only words and tool calls move the deadline. Reasoning does not, since the caller hears nothing
/// while it lasts.
final class ChatResponseReader {
  private static final System.Logger LOG = System.getLogger(ChatResponseReader.class.getName());

  /// How long the usage may follow the finish.
  private static final Duration USAGE_WAIT = Duration.ofSeconds(1);

  /// Servers name their failures too freely to list, so any other reason is taken for one.
  private static final Pattern FINISHED =
      Pattern.compile(
          "(?i)|(?:stop|eos|end|complete|finish)\\w*|tool_(?:calls?|use)|function_call|done|normal|null");

  private static final Pattern AT_LIMIT = Pattern.compile("(?i)(?:model_)?length|max_tokens");

  private final ApiRequest request;
  private final OpenAiEndpoint endpoint;
  private final Prompt prompt;
  private final Reply reply;
  private final MarkupFilter markup;
  private final ToolCalls toolCalls;
  private JsonNode usage = Json.object();
  private String finishReason = "";
  private boolean hadDelta;
  private boolean spoke;
  private boolean reasoning;

  ChatResponseReader(ApiRequest request, OpenAiEndpoint endpoint, Prompt prompt, Reply reply) {
    this.request = request;
    this.endpoint = endpoint;
    this.prompt = prompt;
    this.reply = reply;
    this.toolCalls = new ToolCalls(request);
    List<String> tools = prompt.tools().stream().map(Tool.Spec::name).toList();
    this.markup = new MarkupFilter(tools, endpoint.state.beginning);
  }

  void read() throws InterruptedException {
    if (request.contentType().startsWith("application/json")) { // The server does not stream.
      JsonNode completion = request.readJson();
      if (!completion.path("choices").path(0).has("message")) {
        throw request.unexpected("no completion", completion.toString());
      }
      accept(completion);
    } else if (request.contentType().startsWith("text/html")) {
      throw request.unexpected("a web page, so check the base URL", request.readError());
    } else {
      readStream();
    }
    finish();
  }

  boolean hasSpoken() {
    return spoke;
  }

  private void readStream() throws InterruptedException {
    var events = new ChatEvents(request);
    for (JsonNode chunk; (chunk = next(events)) != null; ) {
      if (reply.isCancelled()) {
        throw new InterruptedException("The reply was cancelled");
      }
      accept(chunk);
    }
    if (events.isDone()) {
      request.release();
    } else if (finishReason.isEmpty()) {
      String what = "ended its stream before the reply was finished";
      throw request.endpoint().failure(Failure.Kind.UNREACHABLE, "incomplete", what);
    }
  }

  private @Nullable JsonNode next(ChatEvents events) throws InterruptedException {
    try {
      return events.next();
    } catch (StreamException e) {
      if (!finishReason.isEmpty()) {
        return null; // Only the usage was lost.
      }
      if (reasoning && Failure.of(e).kind() == Failure.Kind.TIMEOUT) {
        String advice = "; the model was still reasoning, which the extra body can turn off";
        throw Failure.timeout(e.getMessage() + advice).toException();
      }
      throw e;
    }
  }

  private void accept(JsonNode chunk) {
    JsonNode counted = chunk.hasNonNull("usage") ? chunk.path("usage") : chunk.at("/x_groq/usage");
    if (counted.isObject()) { // Some servers send a running total.
      usage = counted;
    }
    JsonNode choice = chunk.path("choices").path(0);
    if (choice.path("index").asInt() != 0) {
      return; // Another answer to the same prompt, which an extra body asked for.
    }
    // Some servers end a stream with the whole message again, and some stream only that.
    JsonNode delta = choice.path(hadDelta || choice.hasNonNull("delta") ? "delta" : "message");
    hadDelta |= choice.hasNonNull("delta");
    String words =
        MessageContent.of(delta)
            .filter(_ -> delta.isObject() || Json.text(choice, "text").isEmpty())
            .orElseThrow(
                () -> request.unexpected("content that cannot be read", choice.toString()));
    if (MessageContent.hasReasoning(delta)) {
      reasoning = true;
      markup.noteMarkedReasoning();
    }
    boolean knewBeginning = markup.beganInReasoning();
    String text = markup.accept(words);
    if (!knewBeginning && markup.beganInReasoning()) { // At once, since the caller may interrupt.
      endpoint.state.beginning = Beginning.REASONING;
    }
    say(text);
    reasoning |= markup.isReasoning();
    if (toolCalls.accept(delta) || (markup.awaitsEndOfReasoning() && !words.isBlank())) {
      progress();
    }
    String reason = Json.text(choice, "finish_reason");
    // Azure's filter may overrule a finish.
    if (!reason.isEmpty() && FINISHED.matcher(finishReason).matches()) {
      if (finishReason.isEmpty()) {
        request.waitAtMost(USAGE_WAIT);
      }
      finishReason = reason;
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
    boolean finished = FINISHED.matcher(finishReason).matches();
    if (finished || !markup.awaitsEndOfReasoning()) {
      say(markup.rest());
      if (spoke && !markup.beganInReasoning()) {
        endpoint.state.noteAnswerFirst();
      }
    }
    if (!usage.isEmpty()) {
      reply.countTokens(
          usage.path("prompt_tokens").asInt(), usage.path("completion_tokens").asInt());
    }
    if (finished) {
      List<Message.ToolCall> calls = toolCalls.complete(prompt, endpoint.state.origins);
      calls.forEach(reply::callTool);
      if (calls.isEmpty()) {
        reportWhatWasNotSaid();
        if (!spoke && EmptyAnswer.isFailure(prompt)) {
          throw EmptyAnswer.of(request.endpoint().label()).toException();
        }
      }
    } else if (AT_LIMIT.matcher(finishReason).matches()) {
      reply.markIncomplete();
      reportWhatWasNotSaid();
    } else {
      String reason = request.endpoint().quote(finishReason);
      String code = reason.split("[: ]", -1)[0];
      Failure.Kind kind =
          code.equals("content_filter") ? Failure.Kind.FILTERED : Failure.Kind.OTHER;
      throw request.endpoint().failure(kind, code, "stopped the reply: " + reason);
    }
  }

  private void reportWhatWasNotSaid() {
    boolean cutWhileHeld =
        markup.awaitsEndOfReasoning() && AT_LIMIT.matcher(finishReason).matches();
    if (markup.hadToolCall()) {
      String what =
          "wrote a tool call as text, which was neither spoken nor run; the server needs its"
              + " tool parser (vLLM's --tool-call-parser, llama.cpp's --jinja)";
      StreamException failure =
          request.endpoint().failure(Failure.Kind.OTHER, "tool_call_in_text", what);
      if (!spoke) {
        throw failure;
      }
      LOG.log(System.Logger.Level.WARNING, failure.getMessage());
    } else if (markup.isReasoning()
        || (!spoke && (reasoning || markup.beganInReasoning() || cutWhileHeld))) {
      LOG.log(
          System.Logger.Level.WARNING,
          endpoint + " ended its reply in reasoning, which is not spoken");
    }
  }
}
