package dev.antiphon.providers.internal.classify;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.openai.ApiRequest;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import java.util.Map;

/// The System One protocol of Jev and Bailian: the model chooses among labels, and writes nothing.
final class SystemOne implements ClassifierProtocol {
  private static final String QUESTION_ID = "decision";
  private static final String OBSERVATION =
      "There is no acoustic evidence, so the source of the sound is unknown.";

  /// Probabilities come rounded to two decimals. The last digit allows for binary fractions.
  private static final double SUM_TOLERANCE = 0.020_001;

  private record Choice<L>(L label, double confidence, String source) {}

  @Override
  public String path() {
    return "/systemone";
  }

  @Override
  public EndOfTurnClassifier.Result endOfTurn(
      EndOfTurnClassifier.Request request, RemoteModel model, ApiRequest http)
      throws InterruptedException {
    ObjectNode state = ClassifierInput.of(request);
    state.set("history", ClassifierInput.history(request.history(), true));
    var choice = choose(Rubric.END_OF_TURN, state, model, http);
    return new EndOfTurnClassifier.Result(choice.label, choice.confidence, 0, choice.source);
  }

  @Override
  public InterruptionClassifier.Verdict interruption(
      InterruptionClassifier.Request request, RemoteModel model, ApiRequest http)
      throws InterruptedException {
    ObjectNode state = ClassifierInput.of(request).put("observation", OBSERVATION);
    state.set("history", ClassifierInput.history(request.history(), true));
    var choice = choose(Rubric.INTERRUPTION, state, model, http);
    return new InterruptionClassifier.Verdict(choice.label, choice.confidence, choice.source);
  }

  private static <L extends Enum<L>> Choice<L> choose(
      Rubric<L> rubric, JsonNode state, RemoteModel model, ApiRequest http)
      throws InterruptedException {
    ObjectNode body = Json.object().put("model", model.name).set("state", state);
    ObjectNode question = body.putObject("questions").putObject(QUESTION_ID);
    question.put("type", "choice").put("instructions", rubric.task());
    ObjectNode criteria = question.putObject("criteria");
    rubric.meanings().forEach((label, meaning) -> criteria.put(Rubric.wireName(label), meaning));
    http.post(body, Map.of());
    return read(rubric, model, http);
  }

  private static <L extends Enum<L>> Choice<L> read(
      Rubric<L> rubric, RemoteModel model, ApiRequest http) throws InterruptedException {
    JsonNode response = http.readJson();
    String answeringModel = Json.text(response, "model");
    JsonNode answer = response.path("answers").path(QUESTION_ID);
    if (answeringModel.isBlank() || !answer.isObject()) {
      throw http.unexpected("no decision", response);
    }
    L label =
        rubric
            .label(Json.text(answer, "choice"))
            .orElseThrow(() -> http.unexpected("an unknown label", answer));
    if (!Rubric.isProbability(answer.path("confidence"))) {
      throw http.unexpected("no confidence from 0 to 1", answer);
    }
    if (!isDistribution(answer.path("probabilities"), rubric)) {
      throw http.unexpected("probabilities that do not fit the labels", answer);
    }
    return new Choice<>(
        label, answer.path("confidence").doubleValue(), model.source(answeringModel));
  }

  private static boolean isDistribution(JsonNode probabilities, Rubric<?> rubric) {
    double sum = 0;
    for (Enum<?> label : rubric.meanings().keySet()) {
      JsonNode probability = probabilities.path(Rubric.wireName(label));
      if (!Rubric.isProbability(probability)) {
        return false;
      }
      sum += probability.doubleValue();
    }
    return probabilities.size() == rubric.meanings().size() && Math.abs(sum - 1) <= SUM_TOLERANCE;
  }
}
