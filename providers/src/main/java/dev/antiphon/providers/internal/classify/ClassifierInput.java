package dev.antiphon.providers.internal.classify;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InputState;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnSnapshot;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// All that a model is shown of a call. Nothing here says whose call it is.
final class ClassifierInput {
  private ClassifierInput() {}

  static ObjectNode of(EndOfTurnClassifier.Request request) {
    return Json.object()
        .put("transcript", request.transcript())
        .set("input_state", state(request.state()));
  }

  static ObjectNode of(InterruptionClassifier.Request request) {
    return Json.object()
        .put("assistant_playback", request.assistantText())
        .put("transcript", request.transcript())
        .put("boundary", request.state().isStable() ? "sentence_end" : "partial")
        .set("input_state", state(request.state()));
  }

  /// The lines as chat messages. Services refuse an empty one.
  static ArrayNode history(List<TurnContext.Line> lines, boolean markTruncated) {
    ArrayNode messages = Json.object().arrayNode();
    for (TurnContext.Line line : lines) {
      if (!line.text().isBlank()) {
        ObjectNode message = messages.addObject();
        message.put("role", line.speaker() == TurnSnapshot.Floor.USER ? "user" : "assistant");
        message.put("content", line.text());
        if (markTruncated) {
          message.put("truncated", line.interrupted());
        }
      }
    }
    return messages;
  }

  private static ObjectNode state(InputState state) {
    return Json.object()
        .put("transcript_revision", state.revision())
        .put("boundary", Rubric.wireName(state.boundary()))
        .put("dialogue_state", Rubric.wireName(state.dialogue()))
        .put("speech_active", state.speechActive())
        .put("silence_duration_ms", ifKnown(state.silenceMillis(), 1))
        .put("audio_timestamp_us", ifKnown(state.audioMillis(), 1000));
  }

  private static @Nullable Long ifKnown(long millis, int scale) {
    return millis < 0 ? null : millis * scale;
  }
}
