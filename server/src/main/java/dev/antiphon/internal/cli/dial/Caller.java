package dev.antiphon.internal.cli.dial;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.FrameEncoder;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import java.io.IOException;
import java.net.URI;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.nio.ShortBuffer;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// One call, with Opus both ways. Each remark is sent in real time and followed by silence, as from
/// a microphone, until its reply has been played. One thread uses it.
public final class Caller implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final AudioFormat OPUS = AudioFormat.of(AudioFormat.Encoding.OPUS);
  private static final long FRAME_MILLIS = 20;
  private static final int FRAMES_PER_REPORT = 10;

  /// An idle server that has been quiet this long after the speech has no more to say about it.
  private static final Duration SETTLED = Duration.ofSeconds(3);

  private final Line line;
  private final Duration patience;
  private final FramePool frames = new FramePool(2);
  private final FrameEncoder encoder;
  private final Earpiece earpiece;
  private final short[] pcm = new short[OpusCodec.ENCODER_SAMPLES];
  private final byte[] packet = new byte[Frame.CAPACITY];
  private long sentMillis;
  private long quietFromNanos;
  private String playingItem = "";
  private boolean hungUp;

  /// Connects. `patience` is how long the server may stay quiet while a reply is due.
  public Caller(URI url, @Nullable String apiKey, OpusCodec opus, Duration patience)
      throws IOException, InterruptedException {
    this.patience = patience;
    line = new Line(url, apiKey);
    encoder = FrameEncoder.open(OPUS, opus);
    earpiece = new Earpiece(AudioDecoder.open(OPUS, Remark.RATE, opus, frames));
  }

  /// Says the remark and listens to the whole reply.
  ///
  /// @throws IOException if the call broke; the agent's hanging up is no error
  public Turn say(Remark remark) throws IOException, InterruptedException {
    // The server would answer at each long pause, so then the reply is asked for after the last.
    boolean serverAnswers = !remark.mayBeSplit();
    line.send(sessionUpdate(serverAnswers));
    var exchange = new Exchange(sentMillis + remark.speechEnd().toMillis());
    long start = System.nanoTime();
    long speechEnd = start + remark.speechEnd().toNanos();
    long end = start + remark.length().toNanos();
    quietFromNanos = end;
    for (long frame = 0; !hungUp; frame++) {
      // A microphone has a frame only once its last sample has been spoken.
      long due = start + Remark.nanos((frame + 1) * pcm.length);
      for (Line.Arrival arrival; !hungUp && (arrival = line.next(due)) != null; ) {
        receive(arrival, exchange, speechEnd);
        askIfOwed(exchange, !serverAnswers && exchange.isHeardToTheEnd());
      }
      sendFrame(remark, frame);
      if (frame % FRAMES_PER_REPORT == 0) {
        reportPlayback();
      }
      if (due - end >= 0 && isOver(exchange, due)) {
        reportPlayback();
        break;
      }
    }
    playingItem = "";
    return exchange.result(
        hungUp ? "The agent hung up before it heard this" : "The server recognised no words");
  }

  private static String sessionUpdate(boolean serverAnswers) {
    return """
      {"type": "session.update", "session": {"type": "realtime", "audio": {
        "input": {
          "format": {"type": "audio/opus"},
          "transcription": {},
          "turn_detection": {"type": "semantic_vad", "create_response": %b}},
        "output": {"format": {"type": "audio/opus"}}}}}
      """
        .formatted(serverAnswers);
  }

  private boolean isOver(Exchange exchange, long nowNanos)
      throws IOException, InterruptedException {
    Duration quiet = Duration.ofNanos(nowNanos - quietFromNanos);
    if (quiet.compareTo(patience) > 0) {
      throw new IOException("The server sent nothing for " + patience.toSeconds() + " s");
    }
    boolean settled = quiet.compareTo(SETTLED) > 0;
    askIfOwed(exchange, settled);
    return exchange.isIdle()
        && !exchange.isAnswerOwed()
        && (exchange.isAnswered() || exchange.isHeardToTheEnd() || settled)
        && !earpiece.isPlaying(nowNanos);
  }

  private void askIfOwed(Exchange exchange, boolean allIsHeard)
      throws IOException, InterruptedException {
    if (allIsHeard && exchange.isIdle() && exchange.isAnswerOwed()) {
      exchange.asked();
      line.send("{\"type\": \"response.create\"}");
    }
  }

  private void receive(Line.Arrival arrival, Exchange exchange, long speechEndNanos)
      throws IOException, InterruptedException {
    long now = System.nanoTime();
    quietFromNanos += Math.max(0, now - quietFromNanos);
    switch (arrival) {
      case Line.Packet audio -> {
        exchange.audioArrived(Duration.ofNanos(audio.arrivedNanos() - speechEndNanos));
        earpiece.play(audio);
      }
      case Line.Text(String json) -> {
        JsonNode event = JSON.readTree(json);
        exchange.on(event);
        followPlayback(event, now);
      }
      case Line.Closed(int code, String reason) -> {
        if (code != WebSocket.NORMAL_CLOSURE) {
          throw new IOException(("The call was cut off with code " + code + " " + reason).strip());
        }
        hungUp = true;
      }
    }
  }

  private void followPlayback(JsonNode event, long nowNanos) {
    switch (event.path("type").asText()) {
      case "response.content_part.added" -> {
        playingItem = event.path("item_id").asText();
        earpiece.beginReply();
      }
      case "antiphon.playback.paused" -> earpiece.pause(nowNanos);
      case "antiphon.playback.resumed" -> earpiece.resume(nowNanos);
      case "antiphon.playback.cleared" -> earpiece.clear(nowNanos);
      default -> {}
    }
  }

  private void sendFrame(Remark remark, long index) throws IOException, InterruptedException {
    remark.copy(index * pcm.length, pcm);
    Frame frame = frames.acquire();
    try {
      encoder.encode(pcm, pcm.length, frame);
      frame.copyTo(packet, 0);
      line.send(ByteBuffer.wrap(packet, 0, frame.length()));
    } finally {
      frame.release();
    }
    sentMillis += FRAME_MILLIS;
  }

  private void reportPlayback() throws IOException, InterruptedException {
    if (!playingItem.isEmpty()) {
      line.send(
          JSON.createObjectNode()
              .put("type", "antiphon.playback.report")
              .put("item_id", playingItem)
              .put("played_ms", earpiece.playedMillis(System.nanoTime()))
              .toString());
    }
  }

  public boolean isHungUp() {
    return hungUp;
  }

  /// Every reply so far, end to end, at [Remark#RATE].
  public ShortBuffer heard() throws IOException {
    return earpiece.heard();
  }

  @Override
  public void close() throws IOException {
    line.close();
    encoder.close();
    earpiece.close();
    frames.close();
  }
}
