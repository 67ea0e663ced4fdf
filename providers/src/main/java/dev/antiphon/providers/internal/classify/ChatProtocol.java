package dev.antiphon.providers.internal.classify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.openai.ApiRequest;
import dev.antiphon.providers.internal.openai.MarkupFilter;
import dev.antiphon.providers.internal.openai.MessageContent;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import java.util.Locale;

/// Chat Completions: the model writes its answer as a JSON object, and guesses its own confidence.
abstract class ChatProtocol implements ClassifierProtocol {
  static final int MAX_TOKENS = 64;

  private static final String END_OF_TURN_PROMPT = Rubric.END_OF_TURN.prompt("status");
  private static final String INTERRUPTION_PROMPT =
      Rubric.INTERRUPTION.prompt("label")
          + " There is no acoustic evidence, so the source of the sound is unknown.";

  /// Adds the service's own fields to the body, sends it, and returns what the model wrote.
  abstract String complete(ObjectNode body, ApiRequest http) throws InterruptedException;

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

  /// The text of an answer that is not streamed.
  static String readWhole(ApiRequest http) throws InterruptedException {
    JsonNode response = http.readJson();
    JsonNode choice = response.path("choices").path(0);
    if (!choice.at("/message").hasNonNull("content")) {
      throw http.unexpected("no completion", response);
    }
    String words = words(choice.path("message"), http);
    return finished(words, Json.text(choice, "finish_reason"), http);
  }

  static String words(JsonNode message, ApiRequest http) {
    return MessageContent.of(message)
        .orElseThrow(() -> http.unexpected("content that cannot be read", message));
  }

  static String finished(String text, String reason, ApiRequest http) {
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
