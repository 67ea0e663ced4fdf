package dev.antiphon.providers.internal.doubao.ast;

import dev.antiphon.media.Usage;
import dev.antiphon.media.internal.codec.BadAudioException;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.BadMessageException;
import dev.antiphon.providers.internal.doubao.DoubaoSocket;
import dev.antiphon.providers.internal.doubao.Service;
import dev.antiphon.providers.internal.doubao.UsageMeter;
import dev.antiphon.providers.internal.transform.EventSource;
import dev.antiphon.providers.internal.transform.Timer;
import java.util.UUID;
import java.util.function.Consumer;

/// One connection, which is one session. Only the loop's thread uses it.
final class AstSession {
  private static final int BYTES_PER_MILLI = 32;

  /// Outside Chinese and English, a last sentence with less than 500 ms of silence after it is
  /// lost.
  private static final int CLOSING_PACKETS = 5;

  private static final byte[] CLOSING_SILENCE = new byte[100 * BYTES_PER_MILLI];

  interface Listener {
    /// The session takes audio: it has started, or is no longer backlogged.
    void ready();

    /// An event of one of the three tracks, or of no known kind.
    void received(AstResponse event);

    void finished();

    void failed(DoubaoException cause);
  }

  private enum State {
    STARTING,
    STREAMING,
    FINISHING
  }

  private final String id = UUID.randomUUID().toString();
  private final AstConfig config;
  private final EventSource link;
  private final Timer deadline;
  private final Listener listener;
  private final DoubaoSocket socket;
  private State state = State.STARTING;
  private long uploadedBytes;

  /// Connects. The `deadline` timer is to run [#timeOut].
  AstSession(AstConfig config, EventSource link, Timer deadline, Listener listener) {
    this.config = config;
    this.link = link;
    this.deadline = deadline;
    this.listener = listener;
    Consumer<DoubaoSocket.Event> events = event -> link.post(event.size(), () -> handle(event));
    // A push-to-talk turn has only one try, which it is never denied.
    socket =
        config.pushToTalk()
            ? DoubaoSocket.open(
                link.scope(), config.account(), Service.AST, Service.AST_RESOURCE, events)
            : DoubaoSocket.openWithinQuota(
                link.scope(), config.account(), Service.AST, Service.AST_RESOURCE, events);
    socket.send(AstRequests.start(id, "antiphon", config.task()));
    deadline.after(config.account().timeout());
  }

  /// Sends PCM, and says whether there is room for more.
  boolean send(byte[] pcm) {
    uploadedBytes += pcm.length;
    socket.send(AstRequests.audio(id, pcm));
    return !socket.isBacklogged();
  }

  boolean isStarting() {
    return state == State.STARTING;
  }

  void failed(DoubaoException cause) {
    socket.failed(cause);
  }

  long uploadedMillis() {
    return uploadedBytes / BYTES_PER_MILLI;
  }

  void finish() {
    for (int i = 0; i < CLOSING_PACKETS; i++) {
      socket.send(AstRequests.audio(id, CLOSING_SILENCE));
    }
    socket.sendFarewell();
    state = State.FINISHING;
    deadline.after(config.finalWait());
  }

  void timeOut() {
    String what =
        state == State.STARTING
            ? "did not start a session within " + config.account().timeout().toMillis()
            : "did not finish within " + config.finalWait().toMillis();
    listener.failed(socket.errors().of(Kind.TIMEOUT, what + " ms"));
  }

  /// There is no message to cancel a session, so this also abandons one.
  void close() {
    deadline.cancel();
    if (!link.scope().isCancelled()) {
      socket.dropFarewell(); // It would have a withdrawn turn translated.
    }
    socket.close();
    link.close();
  }

  private void handle(DoubaoSocket.Event event) {
    switch (event) {
      case DoubaoSocket.Binary(byte[] message) -> {
        try {
          receive(AstResponse.decode(message));
        } catch (BadMessageException e) {
          listener.failed(socket.errors().unreadable(e));
        } catch (BadAudioException e) {
          listener.failed(socket.errors().of(Kind.PROTOCOL, "sent bad audio: " + e.getMessage()));
        }
      }
      case DoubaoSocket.Text(String report) ->
          listener.failed(socket.errors().reported("", report));
      case DoubaoSocket.Failed failed -> listener.failed(failed.cause());
      case DoubaoSocket.Drained _ -> {
        if (state == State.STREAMING) {
          listener.ready();
        }
      }
    }
  }

  private void receive(AstResponse response) {
    if (response.isFailure() || response.event == AstResponse.SESSION_FINISHED) {
      socket.dropFarewell();
    }
    if (response.isFailure()) {
      String report = response.message.isEmpty() ? "event " + response.event : response.message;
      listener.failed(socket.errors().reported(response.failureCode(), report));
      return;
    }
    switch (response.event) {
      case AstResponse.SESSION_STARTED -> started();
      case AstResponse.USAGE -> bill(response);
      case AstResponse.SESSION_FINISHED -> {
        if (state == State.FINISHING) {
          listener.finished();
        } else {
          listener.failed(
              socket.errors().of(Kind.CONNECTION, "ended the session before the audio"));
        }
      }
      default -> listener.received(response);
    }
  }

  private void started() {
    if (state == State.STARTING) {
      state = State.STREAMING;
      socket.started();
      socket.setFarewell(AstRequests.finish(id), AstSession::isSessionFinished);
      deadline.cancel();
      listener.ready();
    }
  }

  private static boolean isSessionFinished(byte[] message) {
    try {
      return AstResponse.decode(message).event == AstResponse.SESSION_FINISHED;
    } catch (BadMessageException _) {
      return false;
    }
  }

  private void bill(AstResponse usage) {
    var meter = new UsageMeter(Service.AST_RESOURCE, config.usage());
    meter.report(
        Usage.Modality.AUDIO,
        Usage.Unit.TOKEN,
        tokens(usage, "input_audio_tokens"),
        0,
        tokens(usage, "output_audio_tokens"));
    meter.report(
        Usage.Modality.TEXT,
        Usage.Unit.TOKEN,
        tokens(usage, "input_text_tokens"),
        0,
        tokens(usage, "output_text_tokens"));
    if (usage.billed.isEmpty()) {
      meter.report(Usage.Modality.AUDIO, Usage.Unit.MILLISECOND, usage.billedMillis, 0, 0);
    }
  }

  private static long tokens(AstResponse usage, String unit) {
    return Math.round(usage.billed.getOrDefault(unit, 0f).doubleValue());
  }
}
