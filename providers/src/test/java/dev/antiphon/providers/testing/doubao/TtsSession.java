package dev.antiphon.providers.testing.doubao;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/// One HTTP synthesis request. Not even the response's headers go out before its first line.
///
/// MP3 output is an ID3 tag and silence; the other formats carry the tone.
public final class TtsSession extends Session {
  private final Object output = new Object();
  private boolean streaming;
  private boolean over;

  TtsSession(Context context) {
    super(context);
  }

  public String text() {
    return config().at("/req_params/text").asText();
  }

  @Override
  public void audio(byte[] bytes) {
    line(Json.of("code", 0, "message", "", "data", bytes).toString());
  }

  /// Sends any text as a line of the body.
  public TtsSession line(String line) {
    write(line + "\n");
    return this;
  }

  /// Sends the closing line, without its newline, and ends the body.
  public void finish() {
    ObjectNode end = Json.of("code", 20000000, "message", "OK", "data", null);
    if (!header("X-Control-Require-Usage-Tokens-Return").isEmpty()) {
      end.set("usage", Json.of("text_words", text().codePointCount(0, text().length())));
    }
    finished = isOpen();
    write("\n" + end);
    closeNormally();
  }

  @Override
  void serve() {
    guarded(
        () -> {
          JsonNode message = Json.parse(request.body());
          voice = TtsRules.check(message, header("X-Api-Resource-Id"));
          start("Request", message);
        });
  }

  @Override
  public void confirmStart() {
    super.confirmStart();
    if (!manual && isOpen()) {
      new Playout(this).start(this::plan);
    }
  }

  private void plan(Plan plan) {
    plan.addAudio(script.speech.apply(text()));
    JsonNode sentence = Json.of("text", text(), "phonemes", List.of(), "words", List.of());
    plan.add(
        () ->
            line(Json.of("code", 0, "message", "", "data", null, "sentence", sentence).toString()));
    plan.add(this::finish);
  }

  private void write(String text) {
    synchronized (output) {
      if (over) {
        return;
      }
      if (!streaming) {
        streaming = true;
        peer.writeHead(200, logId(), "Content-Type: text/plain\r\nTransfer-Encoding: chunked");
      }
      peer.writeChunk(text);
    }
  }

  @Override
  void sendError(Refusal refusal) {
    ObjectNode error =
        Json.of(
            "reqid", header("X-Api-Request-Id"), "code", refusal.code(), "message", refusal.text());
    synchronized (output) {
      if (streaming || refusal.status() == 200) {
        line(error.toString());
      } else {
        over = true;
        peer.respond(refusal.status(), logId(), Json.of("header", error));
      }
    }
  }

  @Override
  void sendEnd(String reason) {
    synchronized (output) {
      write("");
      over = true;
    }
    release();
  }

  @Override
  void receive(Peer.Message message) {
    throw new UnsupportedOperationException("HTTP TTS has no messages");
  }

  @Override
  void sendStarted() {}

  @Override
  Duration idleLimit(Optional<Duration> chosen) {
    return DoubaoSimulator.UNLIMITED;
  }

  @Override
  void timeOut() {}
}
