package dev.antiphon.internal.dialect.realtime;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.dialect.wire.WireJson;
import org.jspecify.annotations.Nullable;

/// Writes `error` objects.
final class ErrorJson {
  private ErrorJson() {}

  private static ObjectNode clientError(String code, String message) {
    return error("invalid_request_error", code, message);
  }

  private static ObjectNode serverError(String code, String message) {
    return error("server_error", code, message);
  }

  static ObjectNode of(BadEvent bad, @Nullable String eventId) {
    return clientError(bad.code(), String.valueOf(bad.getMessage()))
        .put("param", bad.param())
        .put("event_id", eventId);
  }

  static ObjectNode of(Problem problem) {
    String message = problem.message();
    return switch (problem.kind()) {
      case NOTHING_TO_COMMIT -> clientError("input_audio_buffer_commit_empty", message);
      // LiveKit knows this harmless error by its opening words.
      case NOTHING_TO_CANCEL ->
          clientError(
              "response_cancel_not_active", "Cancellation failed: no such response is running.");
      case RESPONSE_ALREADY_ACTIVE ->
          clientError("conversation_already_has_active_response", message);
      case UNKNOWN_ITEM_TO_RETRIEVE -> clientError("item_retrieve_invalid_item_id", message);
      case UNKNOWN_ITEM -> clientError("item_not_found", message);
      case DUPLICATE_ITEM_ID -> clientError("duplicate_item_id", message);
      case UNKNOWN_FUNCTION_CALL -> clientError("invalid_tool_call_id", message);
      case NOT_A_SPOKEN_REPLY -> clientError("unsupported_content_type", message);
      case LIMIT_EXCEEDED -> clientError("limit_exceeded", message);
      case UNSUPPORTED -> clientError("unsupported_feature", message);
      case CALL_EXPIRED, CALL_IDLE -> clientError("session_expired", message);
      case TAKEN_OVER -> clientError("call_taken_over", message);
      case RECOGNITION_FAILED -> serverError("recognition_failed", message);
      case AGENT_FAILED -> serverError("agent_failed", message);
      case SYNTHESIS_FAILED -> serverError("synthesis_failed", message);
      case SERVICE_FAILED -> serverError("service_failed", message);
      case INTERNAL -> serverError("internal_error", message);
    };
  }

  private static ObjectNode error(String type, String code, String message) {
    return WireJson.object().put("type", type).put("code", code).put("message", message);
  }
}
