package dev.antiphon.internal.cli.dial;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Follows the server's events through one clip and its reply. It has no clock and no socket.
///
/// The server may hear several inputs in one clip. They make one turn here, whose reply is the
/// response that follows the last of them.
final class TurnTracker {
  private final long speechEndMillis;
  private final List<String> transcripts = new ArrayList<>();
  private final StringBuilder reply = new StringBuilder();
  private int undecidedInputs;
  private boolean heardToTheEnd;
  private boolean answerOwed;
  private boolean responding;
  private boolean answered;
  private @Nullable Duration latency;
  private @Nullable String problem;

  /// The position counts all audio of the call, as the server's events do.
  TurnTracker(long speechEndMillis) {
    this.speechEndMillis = speechEndMillis;
  }

  void on(JsonNode event) {
    switch (event.path("type").asText()) {
      case "antiphon.decision" -> decided(event.path("action").asText());
      case "input_audio_buffer.speech_stopped" ->
          heardToTheEnd |= event.path("audio_end_ms").asLong() >= speechEndMillis;
      case "conversation.item.input_audio_transcription.completed" ->
          transcripts.add(event.path("transcript").asText().strip());
      case "conversation.item.input_audio_transcription.failed", "error" -> fail(event);
      case "response.created" -> {
        responding = true;
        answerOwed = false;
        latency = null;
        reply.setLength(0);
      }
      case "response.output_audio_transcript.delta" -> reply.append(event.path("delta").asText());
      case "response.done" -> done(event.path("response"));
      default -> {}
    }
  }

  private void decided(String action) {
    switch (action) {
      case "open" -> undecidedInputs++;
      case "discard" -> undecidedInputs--;
      case "commit" -> {
        undecidedInputs--;
        answerOwed = true;
      }
      default -> {}
    }
  }

  private void done(JsonNode response) {
    String status = response.path("status").asText();
    responding = false;
    answered = !status.equals("cancelled");
    answerOwed |= !answered;
    if (status.equals("failed")) {
      fail(response.path("status_details"));
    }
  }

  private void fail(JsonNode holder) {
    problem = holder.path("error").path("message").asText("The server reported an error");
  }

  void audioArrived(Duration sinceSpeechEnd) {
    if (latency == null) {
      latency = sinceSpeechEnd;
    }
  }

  /// The caller has asked for the response that was owed.
  void asked() {
    responding = true;
  }

  /// Whether the server has nothing under way.
  boolean isIdle() {
    return undecidedInputs <= 0 && !responding;
  }

  /// Whether the server has reported a silence after the last speech.
  boolean isHeardToTheEnd() {
    return heardToTheEnd;
  }

  boolean isAnswerOwed() {
    return answerOwed;
  }

  boolean isAnswered() {
    return answered;
  }

  TurnResult result(String ifNoWords) {
    String transcript = String.join(" ", transcripts).strip();
    boolean wordless = problem == null && transcript.isEmpty();
    return new TurnResult(
        transcript, reply.toString().strip(), latency, wordless ? ifNoWords : problem);
  }
}
