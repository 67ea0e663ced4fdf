package dev.antiphon.providers.internal.doubao.asr;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.BinaryFrame;
import dev.antiphon.providers.internal.doubao.DoubaoSession;
import dev.antiphon.providers.internal.doubao.RecentAudio;
import dev.antiphon.providers.internal.doubao.SpareConnection;
import dev.antiphon.providers.internal.http.WebSocketLink;
import dev.antiphon.providers.internal.transform.EventLoop;
import java.net.http.WebSocket;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/// One recognition.
final class AsrSession extends DoubaoSession<AsrSession.Result> {
  private static final int REMEMBERED_UTTERANCES = 1_024;

  /// The whole text so far of one utterance. Times can go backwards, so it takes both of them and
  /// the text to know a repeat.
  record Result(long startMillis, long endMillis, String text, boolean definite) {}

  /// What the service sent last.
  private enum Latest {
    NOTHING,
    NO_TEXT,
    HYPOTHESIS,
    DEFINITE
  }

  final RecentAudio audio;
  private final SequencedSet<Result> settled = new LinkedHashSet<>();
  private final AsrConfig config;
  private Latest latest = Latest.NOTHING;
  private long processedMillis;

  /// What went down a connection that may be stale. The first response, or its deadline, ends it.
  private final List<byte[]> unconfirmed = new ArrayList<>();

  private boolean lastSent;

  AsrSession(AsrConfig config, EventLoop loop, Listener<Result> listener) {
    this(
        config,
        loop,
        listener,
        config.spares == null ? null : config.spares.spare(),
        new RecentAudio());
  }

  private AsrSession(
      AsrConfig config,
      EventLoop loop,
      Listener<Result> listener,
      @Nullable SpareConnection spare,
      RecentAudio audio) {
    super(config.account, config.service(), loop, listener, spare);
    this.config = config;
    this.audio = audio;
    connect(config.model);
    socket.send(BinaryFrame.request(config.request()).encode());
  }

  void send(byte[] pcm) {
    audio.countUploaded(pcm);
    byte[] frame = BinaryFrame.audio(pcm, false).encode();
    if (wasIdle && latest == Latest.NOTHING) {
      unconfirmed.add(frame);
    }
    socket.send(frame);
  }

  /// Whether its failure only shows that the service had given up on the idle connection.
  boolean foundStaleConnection(DoubaoException cause) {
    return wasIdle
        && latest == Latest.NOTHING
        && (cause.kind() == Kind.IDLE || cause.kind() == Kind.CONNECTION);
  }

  /// The same recognition so far, on a new connection.
  AsrSession again(EventLoop loop, Listener<Result> listener) {
    var next = new AsrSession(config, loop, listener, null, audio);
    unconfirmed.forEach(next.socket::send);
    if (lastSent) {
      next.finish();
    }
    return next;
  }

  @Override
  public void fail(DoubaoException cause) {
    if (config.spares != null) {
      config.spares.failed(cause);
    }
    super.fail(cause);
  }

  /// Sends the last packet, once.
  @Override
  public void finish() {
    if (!isFinishing()) {
      super.finish();
      lastSent = true;
      socket.send(BinaryFrame.audio(new byte[0], true).encode());
      if (latest != Latest.NOTHING) {
        awaitFinalResult();
      }
    }
  }

  private void awaitFinalResult() {
    setDeadline(config.finalWait, "gave no final result");
  }

  /// Whether the last text that came was definite.
  boolean isSettled() {
    return latest == Latest.DEFINITE;
  }

  @Override
  public void close() {
    super.close();
    config.reportUsage(Usage.Modality.AUDIO, Usage.Unit.MILLISECOND, processedMillis, 0, 0);
  }

  /// One model is reported to end with a close alone. That counts only with a sign that all the
  /// audio was heard, or a provider that hangs up early would pass for silence.
  @Override
  protected void disconnected(Throwable cause) {
    if (isFinishing()
        && cause instanceof WebSocketLink.ClosedByPeer close
        && close.status == WebSocket.NORMAL_CLOSURE
        && (processedMillis >= audio.uploadedMillis()
            || close.reason.contains("finish last sequence"))) {
      ended();
    } else {
      super.disconnected(cause);
    }
  }

  @Override
  protected void readBinary(byte[] message) {
    try {
      BinaryFrame frame = frame(message);
      if (frame.type() == BinaryFrame.SERVER_JSON) {
        read(frame.body(), frame.isLast());
      }
    } catch (DoubaoException e) {
      if (e.kind() != Kind.EMPTY) {
        throw e;
      }
      ended();
    }
  }

  private void read(JsonNode response, boolean last) {
    JsonNode result =
        response.path("result").isArray()
            ? response.path("result").path(0)
            : response.path("result");
    if (latest == Latest.NOTHING) {
      latest = Latest.NO_TEXT;
      unconfirmed.clear();
      errors.logId(result.path("additions").path("log_id").asText(""));
      if (isFinishing()) {
        awaitFinalResult();
      } else {
        started();
      }
    }
    processedMillis =
        Math.max(processedMillis, response.path("audio_info").path("duration").asLong());
    String whole = result.path("text").asText("");
    if (result.path("utterances").isEmpty() && settled.isEmpty() && !whole.isBlank()) {
      take(new Result(0, processedMillis, whole, last));
    }
    for (JsonNode one : result.path("utterances")) {
      take(
          new Result(
              one.path("start_time").asLong(),
              one.path("end_time").asLong(),
              one.path("text").asText(""),
              one.path("definite").asBoolean()));
    }
    if (last) {
      ended();
    }
  }

  private void take(Result result) {
    if (!result.definite()) {
      boolean blank = result.text().isBlank();
      latest = !blank ? Latest.HYPOTHESIS : latest == Latest.HYPOTHESIS ? Latest.NO_TEXT : latest;
      deliver(result);
    } else if (settled.add(result)) {
      if (settled.size() > REMEMBERED_UTTERANCES) {
        settled.removeFirst();
      }
      latest = Latest.DEFINITE;
      deliver(result);
    }
  }

  private void ended() {
    if (latest == Latest.HYPOTHESIS) {
      throw errors.of(Kind.SERVER, "ended with text that never became definite");
    }
    finished();
  }
}
