package dev.antiphon.providers.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpExchange;
import dev.antiphon.providers.testing.ClassifierSimulator.Service;
import dev.antiphon.providers.testing.OpenAiSimulator.Refusal;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/// What the [ClassifierSimulator] refuses: whatever its service is documented or reported to.
record ClassifierRules(Service service, String key, String model) {
  private static final Set<String> SYSTEM_ONE_FIELDS = Set.of("model", "state", "questions");
  private static final Set<String> ROLES = Set.of("system", "user", "assistant");

  JsonNode check(HttpExchange exchange, String text) {
    String path = service.basePath + (service.isSystemOne() ? "/systemone" : "/chat/completions");
    if (!exchange.getRequestMethod().equals("POST")
        || !exchange.getRequestURI().getPath().equals(path)) {
      throw new Refusal(404, "NotFound", "Not Found");
    }
    String given = exchange.getRequestHeaders().getFirst("Authorization");
    if (!Objects.equals(given, key.isEmpty() ? null : "Bearer " + key)) {
      String code = service == Service.JEV ? "authentication_error" : "invalid_api_key";
      throw new Refusal(401, code, "Incorrect API key provided: " + given);
    }
    JsonNode body = OpenAiRules.json(exchange, text.getBytes(StandardCharsets.UTF_8));
    present(body.path("model").isTextual(), "model");
    if (!body.path("model").asText().equals(model)) {
      require(service != Service.JEV, "Unknown model");
      if (service == Service.LLM && model.startsWith("deepseek")) {
        throw new Refusal(
            400,
            "invalid_request_error",
            "The supported API model names are %s, but you passed %s."
                .formatted(model, body.path("model").asText()));
      }
      throw new Refusal(404, "model_not_found", "The model does not exist");
    }
    if (service.isSystemOne()) {
      checkSystemOne(body);
    } else {
      checkChat(body);
    }
    return body;
  }

  /// The object that holds the transcript, or a missing node if the last message is not JSON.
  JsonNode shown(JsonNode body) {
    JsonNode last = body.path("messages").path(body.path("messages").size() - 1);
    try {
      return service.isSystemOne()
          ? body.path("state")
          : OpenAiSimulator.JSON.readTree(last.path("content").asText());
    } catch (IOException _) {
      return OpenAiSimulator.JSON.missingNode();
    }
  }

  private void checkSystemOne(JsonNode body) {
    body.fieldNames()
        .forEachRemaining(name -> require(SYSTEM_ONE_FIELDS.contains(name), "Unknown " + name));
    present(body.path("state").isTextual() || body.path("state").isContainerNode(), "state");
    JsonNode questions = body.path("questions");
    present(questions.isObject() && !questions.isEmpty(), "questions");
    require(service == Service.JEV || questions.size() <= 16, "Too many questions");
    for (JsonNode question : questions) {
      require(question.path("type").asText().equals("choice"), "Unknown question type");
      JsonNode instructions = question.path("instructions");
      present(
          instructions.isTextual()
              || (service == Service.JEV
                  ? instructions.isContainerNode()
                  : instructions.isMissingNode()),
          "instructions");
      JsonNode criteria = question.path("criteria");
      present(criteria.isObject() && !criteria.isEmpty(), "criteria");
      require(criteria.size() <= 255, "Too many labels");
    }
  }

  private void checkChat(JsonNode body) {
    JsonNode messages = body.path("messages");
    present(messages.isArray() && !messages.isEmpty(), "messages");
    boolean namesJson = false;
    for (JsonNode message : messages) {
      String role = message.path("role").asText();
      String content = message.path("content").asText("");
      require(ROLES.contains(role) && message.size() == 2, "A message has a bad role or field");
      require(!content.isEmpty(), "A message is empty");
      namesJson |= !role.equals("assistant") && content.toLowerCase(Locale.ROOT).contains("json");
    }
    require(body.path("max_tokens").asInt(1) > 0, "max_tokens must be positive");
    String format = body.at("/response_format/type").asText("text");
    require(!format.equals("json_object") || namesJson, "messages must contain the word 'json'");
    if (service == Service.QWEN_TURBO) {
      require(!format.equals("json_schema"), "This model takes no schema");
      require(
          !body.path("enable_thinking").asBoolean()
              || (body.path("stream").asBoolean() && format.equals("text")),
          "enable_thinking must be false for this call");
    }
  }

  private void present(boolean condition, String field) {
    if (!condition && service == Service.JEV) {
      throw new Refusal(422, "missing", field);
    }
    require(condition, field + " is missing or malformed");
  }

  private void require(boolean condition, String message) {
    if (!condition) {
      String code = service == Service.JEV ? "api_usage_error" : "invalid_parameter_error";
      throw new Refusal(400, code, message);
    }
  }
}
