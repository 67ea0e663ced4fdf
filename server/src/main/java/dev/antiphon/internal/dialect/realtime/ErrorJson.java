package dev.antiphon.internal.dialect.realtime;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.Problem;
import org.jspecify.annotations.Nullable;

/// Writes `error` objects.
final class ErrorJson {
  private ErrorJson() {}

  static ObjectNode theirs(String code, String message) {
    return error("invalid_request_error", code, message);
  }

  static ObjectNode ours(String code, String message) {
    return error("server_error", code, message);
  }

  static ObjectNode of(BadEvent bad, @Nullable String eventId) {
    return theirs(bad.code(), String.valueOf(bad.getMessage()))
        .put("param", bad.param())
        .put("event_id", eventId);
  }

  static ObjectNode of(Problem problem) {
    String message = problem.message();
    return switch (problem.kind()) {
      case NOTHING_TO_COMMIT -> theirs("input_audio_buffer_commit_empty", message);
      // LiveKit knows this harmless error by its opening words.
      case NOTHING_TO_CANCEL ->
          theirs("response_cancel_not_active", "Cancellation failed: no such response is running.");
      case RESPONSE_ALREADY_ACTIVE -> theirs("conversation_already_has_active_response", message);
      case UNKNOWN_ITEM_TO_RETRIEVE -> theirs("item_retrieve_invalid_item_id", message);
      case UNKNOWN_ITEM -> theirs("item_not_found", message);
      case DUPLICATE_ITEM_ID -> theirs("duplicate_item_id", message);
      case UNKNOWN_FUNCTION_CALL -> theirs("invalid_tool_call_id", message);
      case NOT_A_SPOKEN_REPLY -> theirs("unsupported_content_type", message);
      case LIMIT_EXCEEDED -> theirs("limit_exceeded", message);
      case UNSUPPORTED -> theirs("unsupported_feature", message);
      case CALL_EXPIRED, CALL_IDLE -> theirs("session_expired", message);
      case TAKEN_OVER -> theirs("call_taken_over", message);
      case RECOGNITION_FAILED -> ours("recognition_failed", message);
      case AGENT_FAILED -> ours("agent_failed", message);
      case SYNTHESIS_FAILED -> ours("synthesis_failed", message);
      case SERVICE_FAILED -> ours("service_failed", message);
      case INTERNAL -> ours("internal_error", message);
    };
  }

  private static ObjectNode error(String type, String code, String message) {
    return Json.object().put("type", type).put("code", code).put("message", message);
  }
}
