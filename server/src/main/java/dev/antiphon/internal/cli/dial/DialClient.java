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

/// One call, with Opus both ways. Each clip is sent in real time and followed by silence, as from a
/// microphone, until its reply has been played. One thread uses it.
public final class DialClient implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final AudioFormat OPUS = AudioFormat.of(AudioFormat.Encoding.OPUS);
  private static final long FRAME_MILLIS = 20;
  private static final int FRAMES_PER_REPORT = 10;

  /// The turn is over if the server is idle and has sent nothing for this long after the speech.
  private static final Duration SETTLED = Duration.ofSeconds(3);

  private final ClientSocket socket;
  private final Duration timeout;
  private final FramePool frames = new FramePool(2);
  private final FrameEncoder encoder;
  private final ReplyPlayer player;
  private final short[] pcm = new short[OpusCodec.ENCODER_SAMPLES];
  private final byte[] packet = new byte[Frame.CAPACITY];
  private long sentMillis;
  private long quietFromNanos;
  private String playingItem = "";
  private boolean hungUp;

  /// Connects. `timeout` is how long the server may stay quiet while a reply is due.
  public DialClient(URI url, @Nullable String apiKey, OpusCodec opus, Duration timeout)
      throws IOException, InterruptedException {
    this.timeout = timeout;
    socket = new ClientSocket(url, apiKey);
    encoder = FrameEncoder.open(OPUS, opus);
    player = new ReplyPlayer(AudioDecoder.open(OPUS, SpeechClip.RATE, opus, frames));
  }

  /// Plays the clip into the call, and listens to the whole reply.
  ///
  /// @throws IOException if the call broke; the agent's hanging up is no error
  public TurnResult say(SpeechClip clip) throws IOException, InterruptedException {
    // The server would answer at each long pause, so then the reply is asked for after the last.
    boolean serverAnswers = !clip.mayBeSplit();
    socket.send(sessionUpdate(serverAnswers));
    var turn = new TurnTracker(sentMillis + clip.speechEnd().toMillis());
    long start = System.nanoTime();
    long speechEnd = start + clip.speechEnd().toNanos();
    long end = start + clip.length().toNanos();
    quietFromNanos = end;
    for (long frame = 0; !hungUp; frame++) {
      // A microphone has a frame only once its last sample has been spoken.
      long due = start + SpeechClip.nanos((frame + 1) * pcm.length);
      for (ClientSocket.Arrival arrival; !hungUp && (arrival = socket.next(due)) != null; ) {
        receive(arrival, turn, speechEnd);
        askIfOwed(turn, !serverAnswers && turn.isHeardToTheEnd());
      }
      sendFrame(clip, frame);
      if (frame % FRAMES_PER_REPORT == 0) {
        reportPlayback();
      }
      if (due - end >= 0 && isOver(turn, due)) {
        reportPlayback();
        break;
      }
    }
    playingItem = "";
    return turn.result(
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

  private boolean isOver(TurnTracker turn, long nowNanos) throws IOException, InterruptedException {
    Duration quiet = Duration.ofNanos(nowNanos - quietFromNanos);
    if (quiet.compareTo(timeout) > 0) {
      throw new IOException("The server sent nothing for " + timeout.toSeconds() + " s");
    }
    boolean settled = quiet.compareTo(SETTLED) > 0;
    askIfOwed(turn, settled);
    return turn.isIdle()
        && !turn.isAnswerOwed()
        && (turn.isAnswered() || turn.isHeardToTheEnd() || settled)
        && !player.isPlaying(System.nanoTime());
  }

  private void askIfOwed(TurnTracker turn, boolean allIsHeard)
      throws IOException, InterruptedException {
    if (allIsHeard && turn.isIdle() && turn.isAnswerOwed()) {
      turn.asked();
      socket.send("{\"type\": \"response.create\"}");
    }
  }

  private void receive(ClientSocket.Arrival arrival, TurnTracker turn, long speechEndNanos)
      throws IOException, InterruptedException {
    long now = System.nanoTime();
    quietFromNanos += Math.max(0, now - quietFromNanos);
    switch (arrival) {
      case ClientSocket.Packet audio -> {
        turn.audioArrived(Duration.ofNanos(audio.arrivedNanos() - speechEndNanos));
        player.play(audio.opus(), now);
      }
      case ClientSocket.Text(String json) -> {
        JsonNode event = JSON.readTree(json);
        turn.on(event);
        followPlayback(event, now);
      }
      case ClientSocket.Closed(int code, String reason) -> {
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
        player.beginReply();
      }
      case "antiphon.playback.paused" -> player.setPaused(true, nowNanos);
      case "antiphon.playback.resumed" -> player.setPaused(false, nowNanos);
      case "antiphon.playback.cleared" -> player.clear(nowNanos);
      default -> {}
    }
  }

  private void sendFrame(SpeechClip clip, long index) throws IOException, InterruptedException {
    clip.copy(index * pcm.length, pcm);
    Frame frame = frames.acquire();
    try {
      encoder.encode(pcm, pcm.length, frame);
      frame.copyTo(packet, 0);
      socket.send(ByteBuffer.wrap(packet, 0, frame.length()));
    } finally {
      frame.release();
    }
    sentMillis += FRAME_MILLIS;
  }

  private void reportPlayback() throws IOException, InterruptedException {
    if (!playingItem.isEmpty()) {
      socket.send(
          JSON.createObjectNode()
              .put("type", "antiphon.playback.report")
              .put("item_id", playingItem)
              .put("played_ms", player.playedMillis(System.nanoTime()))
              .toString());
    }
  }

  public boolean isHungUp() {
    return hungUp;
  }

  /// Every reply so far, end to end, at [SpeechClip#RATE].
  public ShortBuffer heard() throws IOException {
    return player.heard();
  }

  @Override
  public void close() throws IOException {
    socket.close();
    encoder.close();
    player.close();
    frames.close();
  }
}
