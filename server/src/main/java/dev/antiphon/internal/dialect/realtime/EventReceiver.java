package dev.antiphon.internal.dialect.realtime;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.JournalRecord;
import dev.antiphon.internal.dialect.CallListener;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import org.jspecify.annotations.Nullable;

/// Turns a client's messages into audio and commands for its call. It runs on the socket's reader,
/// and answers only through the call's writer.
final class EventReceiver extends CallListener {
  static final int MAX_EVENT_ID_CHARACTERS = 512;

  private static final int NORMAL_CLOSURE = 1000;
  private static final String BUFFER_FULL = "input_audio_buffer_full";

  private final boolean extras;
  private final AppendScanner appends = new AppendScanner();
  private final InputAudioDecoder audio = new InputAudioDecoder();
  private final UnknownFields unknown;
  private final EventMemory memory;

  private SessionConfig session;
  private @Nullable EventSender sender;

  /// Null once the socket has opened, since it can hold a whole history.
  private @Nullable AdmittedCall admitted;

  EventReceiver(AdmittedCall admitted, boolean extras, Runnable releaseQuota) {
    super(admitted.call(), releaseQuota);
    this.admitted = admitted;

    session = admitted.session();
    this.extras = extras;
    unknown = new UnknownFields(call.id());
    memory = new EventMemory(call);
  }

  @Override
  public void opened(Socket socket) {
    AdmittedCall start = requireNonNull(admitted);
    admitted = null;
    sender = new EventSender(socket, session, extras, start.initialEvents());
    call.start(session.callOptions(), sender);
    if (!start.resumed()) {
      call.record(new JournalRecord.Settings(StoredSettings.of(session)));
    }
    sendInOrder(sender::sendSessionCreated);
  }

  @Override
  public void text(byte[] utf8, int offset, int length) throws InterruptedException {
    if (appends.scan(utf8, offset, length)) {
      append(utf8);
      return;
    }
    String eventId = null;
    try {
      var event = new EventFields(memory.parse(utf8, offset, length), unknown);
      eventId = eventId(event);
      handle(event, eventId);
    } catch (BadEvent bad) {
      refuse(bad, eventId);
    }
    memory.handled();
  }

  @Override
  public void binary(byte[] bytes, int offset, int length) throws InterruptedException {
    try {
      if (!extras) {
        throw new BadEvent(
            "invalid_event",
            "Binary frames need the subprotocol antiphon.v1. Without it, send JSON in text frames,"
                + " with audio in input_audio_buffer.append.",
            null);
      }
      InputAudioDecoder.checkWholeSamples(session.inputFormat(), length, null);
      hear(bytes, offset, length);
    } catch (BadEvent bad) {
      refuse(bad, null);
    }
  }

  @Override
  public void oversized(long limitBytes) {
    refuse(EventParser.tooLarge("A message may have at most " + limitBytes + " bytes."), null);
  }

  @Override
  public void outOfRoom() {
    refuse(EventMemory.noRoom(), null);
  }

  /// Any other code leaves the call resumable.
  @Override
  public void closedByClient(int code) {
    if (code == NORMAL_CLOSURE) {
      super.closedByClient(code);
    }
  }

  @Override
  public void closed() {
    memory.close();
    super.closed();
  }

  private void append(byte[] message) throws InterruptedException {
    try {
      int offset = appends.audioOffset();
      int length =
          audio.decodeInPlace(
              session.inputFormat(), message, offset, appends.audioLength(), "audio");
      hear(message, offset, length);
    } catch (BadEvent bad) {
      refuse(bad, appends.eventId(message));
    }
  }

  private void hear(byte[] bytes, int offset, int length) throws InterruptedException {
    try {
      if (length > 0) {
        call.hear(bytes, offset, length);
      }
    } catch (StreamException e) {
      Chunk.Failure failure = e.failure();
      String code = failure.code().equals(BUFFER_FULL) ? BUFFER_FULL : "invalid_audio";
      throw new BadEvent(code, failure.message(), "audio");
    }
  }

  private void handle(EventFields event, @Nullable String eventId) throws InterruptedException {
    switch (event.text("type")) {
      case "input_audio_buffer.append" -> {
        byte[] bytes = audio.decode(session.inputFormat(), event);
        hear(bytes, 0, bytes.length);
      }
      case "session.update" -> {
        SessionConfig updated = SessionJson.merge(session, event.object("session"), extras);
        ObjectNode changes = StoredSettings.changes(session, updated);
        if (!changes.isEmpty()) {
          call.record(new JournalRecord.Settings(changes));
        }
        session = updated;
        call.submit(new Command.Configure(updated.callOptions()), eventId);
        sendInOrder(() -> requireNonNull(sender).updated(updated));
      }
      default -> call.submit(command(event), eventId);
    }
  }

  private Command command(EventFields event) {
    return switch (event.text("type")) {
      case "input_audio_buffer.commit" -> new Command.CommitInput();
      case "input_audio_buffer.clear" -> new Command.ClearInput();
      case "conversation.item.create" ->
          session.scope().enforce(ItemReader.addition(event, audio, session.inputFormat()));
      case "conversation.item.retrieve" -> new Command.RetrieveItem(event.id("item_id"));
      case "conversation.item.delete" -> new Command.DeleteItem(event.id("item_id"));
      case "conversation.item.truncate" -> truncation(event);
      case "response.create" -> {
        if (session.transcribesOnly()) {
          throw event.unsupported("type", "A transcription session creates no responses.");
        }
        Command.Respond asked =
            ResponseJson.read(event.objectOrEmpty("response"), session.reply(), extras);
        yield session.scope().enforce(session.reply(), asked);
      }
      case "response.cancel" -> new Command.Cancel(event.optionalId("response_id"));
      case "output_audio_buffer.clear" ->
          throw event.unsupported(
              "type",
              "output_audio_buffer.clear belongs to WebRTC and SIP. On a WebSocket, send"
                  + " response.cancel and conversation.item.truncate.");
      case "antiphon.playback.report" -> {
        if (!extras) {
          throw event.unsupported("type", "This event needs the subprotocol antiphon.v1.");
        }
        yield new Command.ReportPlayback(event.id("item_id"), event.millis("played_ms"));
      }
      default ->
          throw new BadEvent(
              "unknown_event", "Unknown event type " + event.quoted("type") + ".", "type");
    };
  }

  private static Command truncation(EventFields event) {
    if (event.given("content_index")) {
      event.integer("content_index", 0, 0);
    }
    return new Command.Truncate(event.id("item_id"), event.millis("audio_end_ms"));
  }

  private static @Nullable String eventId(EventFields event) {
    String id = event.given("event_id") ? event.text("event_id") : null;
    if (id != null && id.length() > MAX_EVENT_ID_CHARACTERS) {
      throw event.invalid("event_id", "it is over " + MAX_EVENT_ID_CHARACTERS + " characters");
    }
    return id;
  }

  private void refuse(BadEvent bad, @Nullable String eventId) {
    sendInOrder(() -> requireNonNull(sender).error(ErrorJson.of(bad, eventId)));
  }

  private void sendInOrder(Call.Message message) {
    try {
      call.inOrder(message);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt(); // The connection is being aborted.
    }
  }
}
