package dev.antiphon.providers.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.testing.ClassifierSimulator.Request;
import dev.antiphon.providers.testing.ClassifierSimulator.Service;
import dev.antiphon.providers.testing.OpenAiSimulator.Refusal;
import java.io.IOException;
import java.util.Map;

/// What a script of the [ClassifierSimulator] answers with, in its service's format. To refuse, a
/// script throws a [Refusal].
public final class ClassifierReply {
  private final Service service;
  private final Request request;
  private final RawResponse out;

  ClassifierReply(Service service, Request request, RawResponse out) {
    this.service = service;
    this.request = request;
    this.out = out;
  }

  /// Gives this label and confidence, whether or not they are valid.
  public void choose(String label, double confidence) throws IOException {
    if (service.isSystemOne()) {
      json(decision(label, confidence));
    } else {
      String field = request.isInterruption() ? "label" : "status";
      write(object().put(field, label).put("confidence", confidence).toString());
    }
  }

  /// A System One response, for a script to alter and send with [#json].
  public ObjectNode decision(String label, double confidence) {
    ObjectNode body = object().put("model", request.body().path("model").asText());
    ObjectNode answers = body.putObject("answers");
    for (Map.Entry<String, JsonNode> question : request.body().path("questions").properties()) {
      ObjectNode answer = answers.putObject(question.getKey()).put("type", "choice");
      answer.put("choice", label).put("confidence", confidence);
      JsonNode criteria = question.getValue().path("criteria");
      double rest = (1 - Math.clamp(confidence, 0, 1)) / criteria.size();
      double top = 1 - rest * (criteria.size() - 1);
      ObjectNode probabilities = answer.putObject("probabilities");
      criteria
          .fieldNames()
          .forEachRemaining(name -> probabilities.put(name, name.equals(label) ? top : rest));
    }
    ObjectNode usage = body.putObject("usage").put("input_tokens", request.text().length() / 4);
    if (service == Service.JEV) {
      usage.put("output_tokens", 36);
    } else {
      body.put("request_id", "simulated").put("latency_ms", 1.5);
    }
    return body;
  }

  /// Has a chat model write this text.
  public void write(String text) throws IOException {
    write(text, "stop");
  }

  public void write(String text, String finishReason) throws IOException {
    if (!request.body().path("stream").asBoolean()) {
      json(completion("message", object().put("content", text), finishReason));
      return;
    }
    out.begin(200, "text/event-stream");
    event(completion("delta", object().put("role", "assistant").putNull("content"), null));
    int half = text.length() / 2;
    event(completion("delta", object().put("content", text.substring(0, half)), null));
    event(completion("delta", object().put("content", text.substring(half)), null));
    event(completion("delta", object(), finishReason));
    event("[DONE]");
  }

  public void json(Object body) throws IOException {
    out.begin(200, "application/json").write(body.toString());
  }

  /// For answers that the service's format does not allow.
  public RawResponse raw() {
    return out;
  }

  static String errorBody(Service service, Refusal refusal) {
    if (service != Service.JEV) {
      return refusal.json();
    }
    ObjectNode body = object();
    switch (refusal.status) {
      case 404 -> body.put("detail", refusal.getMessage());
      case 422 -> {
        ObjectNode entry = body.putArray("detail").addObject();
        entry.put("msg", "Field required").put("type", refusal.code);
        entry.putArray("loc").add("body").add(refusal.getMessage());
      }
      default ->
          body.putObject("detail")
              .put("error_type", refusal.code)
              .put("message", refusal.getMessage());
    }
    return body.toString();
  }

  private void event(Object data) throws IOException {
    out.write("data: " + data + "\n\n");
  }

  private static ObjectNode completion(String field, JsonNode message, String finishReason) {
    ObjectNode body = object().put("id", "chatcmpl-simulated");
    ObjectNode choice = body.putArray("choices").addObject().put("index", 0);
    choice.put("finish_reason", finishReason).set(field, message);
    return body;
  }

  private static ObjectNode object() {
    return OpenAiSimulator.JSON.createObjectNode();
  }
}
