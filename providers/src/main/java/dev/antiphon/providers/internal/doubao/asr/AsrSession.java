package dev.antiphon.providers.internal.doubao.asr;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.BinaryFrame;
import dev.antiphon.providers.internal.doubao.DoubaoSocket;
import dev.antiphon.providers.internal.doubao.RecentAudio;
import dev.antiphon.providers.internal.doubao.UsageMeter;
import dev.antiphon.providers.internal.transform.EventSource;
import dev.antiphon.providers.internal.transform.Timer;
import java.util.LinkedHashSet;
import java.util.SequencedSet;

/// One connection, which is one recognition. Only the loop's thread uses it.
final class AsrSession {
  private static final int BYTES_PER_MILLI = 32;
  private static final int REMEMBERED_UTTERANCES = 1_024;

  /// Hears nothing after either of its last two methods, by when the session is closed.
  interface Listener {
    void drained();

    void finished();

    void failed(DoubaoException cause);
  }

  /// Times can go backwards, so it takes all three to know a repeat.
  private record Utterance(long startMillis, long endMillis, String text) {}

  /// What the service said last.
  private enum Word {
    NONE,
    NO_TEXT,
    HYPOTHESIS,
    DEFINITE
  }

  final RecentAudio audio = new RecentAudio();

  private final SequencedSet<Utterance> settled = new LinkedHashSet<>();
  private final AsrConfig config;
  private final EventSource link;
  private final Timer deadline;
  private final TranscriptWriter transcript;
  private final Listener listener;
  private final DoubaoSocket socket;
  private Word latest = Word.NONE;
  private boolean finishing;
  private long uploadedBytes;
  private long processedMillis;

  /// Connects. The `deadline` timer is to run [#timeOut].
  AsrSession(
      AsrConfig config, EventSource link, Timer deadline, TranscriptWriter transcript, Listener listener) {
    this.config = config;
    this.link = link;
    this.deadline = deadline;
    this.transcript = transcript;
    this.listener = listener;
    socket =
        DoubaoSocket.open(
            link.scope(),
            config.account(),
            config.service(),
            config.model().resourceId(),
            event -> link.post(event.size(), () -> handle(event)));
    socket.send(BinaryFrame.request(config.request()));
    deadline.after(config.account().timeout());
  }

  /// Sends PCM, and says whether there is room for more.
  boolean send(byte[] pcm) {
    uploadedBytes += pcm.length;
    socket.send(BinaryFrame.audio(pcm, false));
    return !socket.isBacklogged();
  }

  long uploadedMillis() {
    return uploadedBytes / BYTES_PER_MILLI;
  }

  /// Sends the last packet, once.
  void finish() {
    if (!finishing) {
      finishing = true;
      socket.send(BinaryFrame.audio(new byte[0], true));
      if (latest != Word.NONE) {
        deadline.after(config.waits().finalResult());
      }
    }
  }

  boolean isFinishing() {
    return finishing;
  }

  /// Whether the last text that came was definite.
  boolean isSettled() {
    return latest == Word.DEFINITE;
  }

  void timeOut() {
    String what =
        latest == Word.NONE
            ? "did not answer within " + config.account().timeout().toMillis()
            : "gave no final result within " + config.waits().finalResult().toMillis();
    fail(socket.errors().of(Kind.TIMEOUT, what + " ms"));
  }

  void close() {
    deadline.cancel();
    socket.close();
    link.close();
    new UsageMeter(config.model().resourceId(), config.usage())
        .report(Usage.Modality.AUDIO, Usage.Unit.MILLISECOND, processedMillis, 0, 0);
  }

  private void handle(DoubaoSocket.Event event) {
    switch (event) {
      case DoubaoSocket.Binary binary -> receive(binary);
      case DoubaoSocket.Text(String report) -> fail(socket.errors().reported("", report));
      case DoubaoSocket.Drained _ -> listener.drained();
      case DoubaoSocket.Failed failed when isOrderly(failed) -> complete();
      case DoubaoSocket.Failed failed -> fail(failed.cause());
    }
  }

  /// One model is reported to end with a close alone. That counts only with a sign that all the
  /// audio was heard, or a provider that hangs up early would pass for silence.
  private boolean isOrderly(DoubaoSocket.Failed close) {
    return finishing
        && close.closedNormally()
        && (processedMillis >= uploadedMillis()
            || String.valueOf(close.cause().getMessage()).contains("finish last sequence"));
  }

  private void receive(DoubaoSocket.Binary message) {
    BinaryFrame frame;
    JsonNode response;
    try {
      frame = socket.frame(message);
      if (frame.type() != BinaryFrame.SERVER_JSON) {
        return;
      }
      response = socket.json(frame);
    } catch (DoubaoException e) {
      if (e.kind() == Kind.EMPTY) {
        complete();
      } else {
        fail(e);
      }
      return;
    }
    read(response, frame.isLast());
    if (frame.isLast()) {
      complete();
    }
  }

  private void read(JsonNode response, boolean last) {
    JsonNode result =
        response.path("result").isArray()
            ? response.path("result").path(0)
            : response.path("result");
    if (latest == Word.NONE) {
      latest = Word.NO_TEXT;
      socket.errors().logId(result.path("additions").path("log_id").asText(""));
      if (finishing) {
        deadline.after(config.waits().finalResult());
      } else {
        deadline.cancel();
      }
    }
    processedMillis =
        Math.max(processedMillis, response.path("audio_info").path("duration").asLong());
    String whole = result.path("text").asText("");
    if (result.path("utterances").isEmpty() && settled.isEmpty() && !whole.isBlank()) {
      hear(new Utterance(0, processedMillis, whole), last);
    }
    for (JsonNode one : result.path("utterances")) {
      hear(
          new Utterance(
              one.path("start_time").asLong(),
              one.path("end_time").asLong(),
              one.path("text").asText("")),
          one.path("definite").asBoolean());
    }
  }

  private void hear(Utterance utterance, boolean definite) {
    if (!definite) {
      boolean blank = utterance.text().isBlank();
      latest = !blank ? Word.HYPOTHESIS : latest == Word.HYPOTHESIS ? Word.NO_TEXT : latest;
      transcript.hypothesis(blank ? "" : utterance.text());
    } else if (settled.add(utterance)) {
      if (settled.size() > REMEMBERED_UTTERANCES) {
        settled.removeFirst();
      }
      latest = Word.DEFINITE;
      transcript.definite(
          utterance.text(),
          history -> audio.copy(utterance.startMillis(), utterance.endMillis(), history));
    }
  }

  private void complete() {
    if (latest == Word.HYPOTHESIS) {
      fail(socket.errors().of(Kind.SERVER, "ended with text that never became definite"));
    } else {
      close();
      listener.finished();
    }
  }

  private void fail(DoubaoException cause) {
    close();
    listener.failed(cause);
  }
}
