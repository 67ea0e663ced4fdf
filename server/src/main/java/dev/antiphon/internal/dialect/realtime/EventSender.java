package dev.antiphon.internal.dialect.realtime;

import static dev.antiphon.internal.dialect.realtime.EventWriter.event;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.dialect.wire.WireJson;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.media.internal.ring.Frame;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Turns a call's events into the protocol's. Only the call's writer uses it, except for [#close].
final class EventSender implements CallClient {
  private final Socket socket;
  private final boolean extras;
  private final EventWriter out;
  private final ResponseEvents responses;

  /// The session as the client last saw it.
  private SessionConfig session;

  /// What follows `session.created`, or null once that has been sent.
  private @Nullable List<ObjectNode> initialEvents;

  EventSender(
      Socket socket, SessionConfig session, boolean extras, List<ObjectNode> initialEvents) {
    this.initialEvents = initialEvents;
    this.socket = socket;
    this.session = session;
    this.extras = extras;
    out = new EventWriter(socket);
    responses = new ResponseEvents(out);
  }

  /// Sends `session.created`, once. It comes first even if the call has an earlier event.
  void sendSessionCreated() throws IOException {
    List<ObjectNode> following = initialEvents;
    if (following != null) {
      initialEvents = null;
      out.write(event("session.created").set("session", SessionJson.write(session)));
      for (ObjectNode event : following) {
        out.write(event);
      }
    }
  }

  void updated(SessionConfig updated) throws IOException {
    session = updated;
    out.write(event("session.updated").set("session", SessionJson.write(updated)));
  }

  void error(ObjectNode error) throws IOException {
    out.write(event("error").set("error", error));
  }

  @Override
  public boolean pausesAtOnce() {
    return extras;
  }

  @Override
  public void send(CallEvent event) throws IOException {
    sendSessionCreated();
    switch (event) {
      case CallEvent.SpeechStarted e ->
          out.write(
              inputEvent("speech_started", e.itemId()).put("audio_start_ms", e.audioStartMillis()));
      case CallEvent.SpeechStopped e ->
          out.write(
              inputEvent("speech_stopped", e.itemId()).put("audio_end_ms", e.audioEndMillis()));
      case CallEvent.IdleTimeout e ->
          out.write(
              inputEvent("timeout_triggered", e.itemId())
                  .put("audio_start_ms", e.audioStartMillis())
                  .put("audio_end_ms", e.audioEndMillis()));
      case CallEvent.InputCommitted e ->
          out.write(inputEvent("committed", e.itemId()).put("previous_item_id", e.previousId()));
      case CallEvent.InputCleared _ -> out.write(event("input_audio_buffer.cleared"));
      case CallEvent.Transcribed e -> transcribed(e);
      case CallEvent.TranscriptionFailed e -> transcriptionFailed(e);

      case CallEvent.ItemAdded e -> {
        ObjectNode item = ItemJson.write(e.item());
        out.write(ResponseEvents.conversationEvent("added", item, e.previousId()));
        out.write(ResponseEvents.conversationEvent("done", item, e.previousId()));
      }
      case CallEvent.ItemRetrieved e ->
          out.write(event("conversation.item.retrieved").set("item", ItemJson.write(e.item())));
      case CallEvent.ItemDeleted e ->
          out.write(event("conversation.item.deleted").put("item_id", e.itemId()));
      case CallEvent.ItemTruncated e ->
          out.write(contentEvent("truncated", e.itemId()).put("audio_end_ms", e.audioEndMillis()));

      case CallEvent.ResponseCreated e -> responses.created(e);
      case CallEvent.MessageStarted e -> responses.messageStarted(e.part(), e.previousId());
      case CallEvent.MessageDelta e -> responses.messageDelta(e.part(), e.text());
      case CallEvent.MessageDone e -> responses.messageDone(e.part(), e.item(), e.previousId());
      case CallEvent.FunctionCalled e ->
          responses.functionCalled(e.part(), e.item(), e.previousId());
      case CallEvent.ResponseDone e -> responses.done(e);

      case CallEvent.Refused e when RequestIds.isApplications(e.requestId()) -> {}
      case CallEvent.Refused e -> error(ErrorJson.of(e.problem()).put("event_id", e.requestId()));
      case CallEvent.Failed e -> error(ErrorJson.of(e.problem()));

      case CallEvent.Transferring _ -> {} // Only a telephone call is.
      case CallEvent.PartialTranscript e ->
          extra(
              event("antiphon.transcript.partial")
                  .put("item_id", e.itemId())
                  .put("text", e.text()));
      case CallEvent.PlaybackPaused e ->
          extra(event(e.paused() ? "antiphon.playback.paused" : "antiphon.playback.resumed"));
      case CallEvent.PlaybackCleared _ -> extra(event("antiphon.playback.cleared"));
      case CallEvent.FloorChanged e ->
          extra(
              event("antiphon.floor")
                  .put("state", WireJson.name(e.snapshot().state()))
                  .put("floor", WireJson.name(e.snapshot().floor())));
      case CallEvent.Decided e ->
          extra(
              event("antiphon.decision")
                  .put("action", e.action())
                  .put("reason", e.reason().code())
                  .put("evidence", e.reason().evidence())
                  .put("at_ms", e.atMillis())
                  .put("item_id", e.itemId())
                  .put("text", e.text()));
      case CallEvent.Latency e ->
          extra(
              event("antiphon.latency")
                  .put("item_id", e.itemId())
                  .put("speech_end_ms", e.speechEndMillis())
                  .put("detection_ms", e.detection())
                  .put("recognition_ms", e.recognition())
                  .put("decision_ms", e.decision())
                  .put("agent_ms", e.agent())
                  .put("synthesis_ms", e.synthesis()));
    }
  }

  @Override
  public void audio(CallEvent.Part part, Frame frame) throws IOException {
    if (extras) {
      out.audioAsBinary(frame);
    } else {
      out.audioAsDelta(part, frame);
    }
  }

  @Override
  public boolean hasUnreadInput() {
    return socket.hasUnreadInput();
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  @Override
  public void close(Ending why) {
    switch (why) {
      case AGENT_HUNG_UP, TURNS_FAILED, CALLER_SILENT, TRANSFERRED ->
          socket.close(1000, "The agent hung up");
      case EXPIRED -> socket.close(1001, "The session expired");
      case OVERLOADED -> socket.close(1013, "The client or the server fell too far behind");
      case TAKEN_OVER -> socket.close(4409, "The call goes on over another connection");
      case FAILED -> socket.close(1011, "The call failed");
    }
  }

  /// Partial text can be revised and a delta cannot, so the one delta holds the final text.
  private void transcribed(CallEvent.Transcribed e) throws IOException {
    if (session.transcription() == null) {
      return;
    }
    if (!e.text().isEmpty()) {
      out.write(contentEvent("input_audio_transcription.delta", e.itemId()).put("delta", e.text()));
    }
    ObjectNode completed =
        contentEvent("input_audio_transcription.completed", e.itemId()).put("transcript", e.text());
    completed.putObject("usage").put("type", "duration").put("seconds", e.seconds());
    out.write(completed);
  }

  /// The agent hears only the transcript, so a client that asked for none must still be told.
  private void transcriptionFailed(CallEvent.TranscriptionFailed e) throws IOException {
    ObjectNode error = ErrorJson.of(e.problem());
    if (session.transcription() == null) {
      error(error);
    } else {
      out.write(contentEvent("input_audio_transcription.failed", e.itemId()).set("error", error));
    }
  }

  void write(ObjectNode event) throws IOException {
    out.write(event);
  }

  void extra(ObjectNode event) throws IOException {
    if (extras) {
      out.write(event);
    }
  }

  private static ObjectNode inputEvent(String name, String itemId) {
    return event("input_audio_buffer." + name).put("item_id", itemId);
  }

  private static ObjectNode contentEvent(String name, String itemId) {
    return event("conversation.item." + name).put("item_id", itemId).put("content_index", 0);
  }
}
