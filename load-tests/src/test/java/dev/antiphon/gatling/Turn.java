package dev.antiphon.gatling;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.antiphon.testing.ScriptedSpeech;
import java.time.Duration;
import java.util.Base64;

/// One remark and what has come back for it. Only its user's thread touches it.
final class Turn {
  private static final ObjectMapper JSON = new ObjectMapper();

  /// The server sends ahead of playback, so speaking at `response.done` would be a barge-in.
  private static final Duration LISTENING_ON = Duration.ofMillis(500);

  final Microphone microphone = new Microphone();

  private Duration firstAudio;
  private Duration done;
  private long audioBytes;
  private boolean completed;
  private boolean sawError;

  void receive(String message) {
    JsonNode event = parse(message);
    switch (event.path("type").asText()) {
      case "response.output_audio.delta" -> {
        if (firstAudio == null) {
          firstAudio = microphone.elapsed();
        }
        audioBytes += Base64.getDecoder().decode(event.path("delta").asText()).length;
      }
      case "response.done" -> {
        done = microphone.elapsed();
        completed = event.at("/response/status").asText().equals("completed");
      }
      case "error" -> {
        sawError = true;
        System.err.println(message);
      }
      default -> {}
    }
  }

  private static JsonNode parse(String message) {
    try {
      return JSON.readTree(message);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  boolean isHalfSaid() {
    return microphone.elapsed().compareTo(Microphone.remarkLength().dividedBy(2)) > 0;
  }

  boolean hasAudio() {
    return firstAudio != null;
  }

  boolean isDone() {
    return done != null;
  }

  boolean isOver() {
    return isDone() && microphone.elapsed().compareTo(done.plus(LISTENING_ON)) > 0;
  }

  /// From the end of the remark to the first audio, or to now if there is none.
  int waitMillis() {
    Duration time = hasAudio() ? firstAudio : microphone.elapsed();
    return (int) Math.max(0, time.minus(Microphone.remarkLength()).toMillis());
  }

  /// Whether the reply ended well, with all of its audio.
  boolean heardAllOf(int replyMillis) {
    return completed && !sawError && audioBytes == 2L * ScriptedSpeech.RATE / 1000 * replyMillis;
  }
}
