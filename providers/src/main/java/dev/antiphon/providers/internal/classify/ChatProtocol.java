package dev.antiphon.providers.internal.classify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.openai.ApiRequest;
import dev.antiphon.providers.internal.openai.ChatEvents;
import dev.antiphon.providers.internal.openai.MarkupFilter;
import dev.antiphon.providers.internal.openai.MessageContent;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import java.util.Locale;
import java.util.Map;

/// Chat Completions: the model writes its answer as a JSON object, and guesses its own confidence.
final class ChatProtocol implements ClassifierProtocol {
  private static final int MAX_TOKENS = 64;

  private static final String END_OF_TURN_PROMPT = Rubric.END_OF_TURN.prompt("status");
  private static final String INTERRUPTION_PROMPT =
      Rubric.INTERRUPTION.prompt("label")
          + " There is no acoustic evidence, so the source of the sound is unknown.";

  private final JsonNode fields;

  private ChatProtocol(JsonNode fields) {
    this.fields = fields;
  }

  /// DashScope's JSON mode, which needs thinking off and the word "JSON" in the prompt.
  static ChatProtocol jsonMode() {
    ObjectNode fields = Json.object().put("enable_thinking", false).put("stream", false);
    fields.putObject("response_format").put("type", "json_object");
    return new ChatProtocol(fields.put("temperature", 0).put("max_tokens", MAX_TOKENS));
  }

  /// Any compatible service, so the request holds only fields that all of them take.
  static ChatProtocol streamed(boolean disableThinking, JsonNode extraBody) {
    ObjectNode fields = Json.object().put("stream", true);
    if (disableThinking) {
      fields.putObject("thinking").put("type", "disabled");
    }
    extraBody.forEachEntry(fields::set);
    return new ChatProtocol(fields);
  }

  @Override
  public String path() {
    return "/chat/completions";
  }

  @Override
  public EndOfTurnClassifier.Result endOfTurn(
      EndOfTurnClassifier.Request request, RemoteModel model, ApiRequest http)
      throws InterruptedException {
    ArrayNode history = ClassifierInput.history(request.history(), false);
    ObjectNode body = body(model, END_OF_TURN_PROMPT, history, ClassifierInput.of(request));
    JsonNode answer = parse(complete(body.put("max_tokens", MAX_TOKENS), http), http);
    JsonNode wait = answer.path("wait_ms");
    if (answer.hasNonNull("wait_ms") && !(wait.isNumber() && wait.doubleValue() >= 0)) {
      throw http.unexpected("a wait that is not a number of milliseconds", answer);
    }
    String status = Json.text(answer, "status").strip().toLowerCase(Locale.ROOT);
    return new EndOfTurnClassifier.Result(
        Rubric.END_OF_TURN
            .label(status)
            .orElseThrow(() -> http.unexpected("an unknown label", answer)),
        answer.path("confidence").doubleValue(),
        (long) Math.ceil(wait.doubleValue()),
        model.source(model.name));
  }

  @Override
  public InterruptionClassifier.Verdict interruption(
      InterruptionClassifier.Request request, RemoteModel model, ApiRequest http)
      throws InterruptedException {
    ObjectNode input = ClassifierInput.of(request);
    input.set("history", ClassifierInput.history(request.history(), false));
    ObjectNode body = body(model, INTERRUPTION_PROMPT, input.arrayNode(), input);
    JsonNode answer = parse(complete(body, http), http);
    if (answer.size() > 2) {
      throw http.unexpected("more than a label and a confidence", answer);
    }
    return new InterruptionClassifier.Verdict(
        Rubric.INTERRUPTION
            .label(Json.text(answer, "label"))
            .orElseThrow(() -> http.unexpected("an unknown label", answer)),
        answer.path("confidence").doubleValue(),
        model.source(model.name));
  }

  /// Sends the body with the service's own fields, and returns what the model wrote.
  private String complete(ObjectNode body, ApiRequest http) throws InterruptedException {
    Json.override(body, fields);
    http.post(body, Map.of());
    String type = http.contentType();
    boolean streamed =
        body.path("stream").asBoolean()
            ? !type.startsWith("application/json")
            : type.startsWith("text/event-stream");
    return streamed ? readStream(http) : readWhole(http);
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

  private static String readWhole(ApiRequest http) throws InterruptedException {
    JsonNode response = http.readJson();
    JsonNode choice = response.path("choices").path(0);
    if (!choice.at("/message").hasNonNull("content")) {
      throw http.unexpected("no completion", response);
    }
    String words = words(choice.path("message"), http);
    return finished(words, Json.text(choice, "finish_reason"), http);
  }

  private static String words(JsonNode message, ApiRequest http) {
    return MessageContent.of(message)
        .orElseThrow(() -> http.unexpected("content that cannot be read", message));
  }

  private static String finished(String text, String reason, ApiRequest http) {
    if (reason.equals("length")) {
      throw http.unexpected("an answer cut off at the token limit (is thinking on?)", text);
    }
    return MarkupFilter.strip(text);
  }

  private static ObjectNode body(
      RemoteModel model, String prompt, ArrayNode history, JsonNode input) {
    ObjectNode body = Json.object().put("model", model.name);
    ArrayNode messages = body.putArray("messages");
    messages.addObject().put("role", "system").put("content", prompt);
    messages.addAll(history).addObject().put("role", "user").put("content", input.toString());
    return body;
  }

  private static JsonNode parse(String written, ApiRequest http) {
    JsonNode answer = Json.parseStrictly(written);
    if (!answer.isObject()) {
      throw http.unexpected("an answer that is not a JSON object", written);
    }
    if (!Rubric.isProbability(answer.path("confidence"))) {
      throw http.unexpected("no confidence from 0 to 1", answer);
    }
    return answer;
  }
}
