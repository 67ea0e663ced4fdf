package dev.antiphon.turns;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.testing.Background;
import dev.antiphon.testing.RealtimeTestClient;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/// A strict Realtime client with an open microphone, which notes when each message comes.
final class LiveCaller implements AutoCloseable {
  static final String SPEECH_STARTED = "input_audio_buffer.speech_started";
  static final String COMMITTED = "input_audio_buffer.committed";

  /// -15 dB.
  static final double ECHO_GAIN = 0.178;

  private static final Duration RETRY_DELAY = Duration.ofMillis(200);

  private static final int ECHO_MILLIS = 150;

  /// What the client speaks.
  enum Protocol {
    STOCK,
    ANTIPHON_V1
  }

  final RealtimeTestClient client;
  final Microphone microphone;
  final String callId;
  private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
  private volatile boolean echoes;
  private boolean closed;

  LiveCaller(int port, Protocol protocol) {
    boolean stock = protocol == Protocol.STOCK;
    client = connect(port, stock);
    callId =
        client.update("'audio':{'input':{'transcription':{'model':'any'}}}").get("id").asText();
    Consumer<byte[]> audio = stock ? client::append : client::sendBinary;
    microphone = new Microphone(frame -> alone(() -> audio.accept(frame)));
    client.watch(this::noteEvent, this::noteAudio);
  }

  /// On a busy machine the server runs late, and asks new callers to try again shortly.
  private static RealtimeTestClient connect(int port, boolean stock) {
    long deadline = Background.deadline();
    while (true) {
      try {
        return stock
            ? RealtimeTestClient.connect(port)
            : RealtimeTestClient.connectWithExtras(port);
      } catch (CompletionException e) {
        boolean busy =
            e.getCause() instanceof WebSocketHandshakeException refusal
                && refusal.getResponse().statusCode() == 503;
        if (!busy || System.nanoTime() > deadline) {
          throw e;
        }
        LockSupport.parkNanos(RETRY_DELAY.toNanos());
      }
    }
  }

  /// The socket takes one message at a time.
  private synchronized void alone(Runnable send) {
    send.run();
  }

  private void noteEvent(JsonNode event) {
    String type = event.get("type").asText();
    if (!type.equals("response.output_audio.delta")) {
      arrivals.add(new Arrival(System.nanoTime(), type, 0));
    }
  }

  private void noteAudio(byte[] pcm) {
    long nanos = pcm.length / 2 * 1_000_000L / Sound.SAMPLES_PER_MILLI;
    arrivals.add(new Arrival(System.nanoTime(), Arrival.AUDIO, nanos));
    if (echoes) {
      microphone.echo(ECHO_MILLIS, Sound.scale(Pcm.toSamples(pcm), ECHO_GAIN));
    }
  }

  /// Whether the microphone picks up a stock client's speaker.
  void echoes(boolean loopedBack) {
    echoes = loopedBack;
  }

  /// Types a request, and returns the id of its reply once that is audible.
  String ask(String request) {
    alone(
        () -> {
          client.type(request);
          client.send("response.create");
        });
    String itemId = client.await("response.content_part.added").get("item_id").asText();
    client.awaitAudio(itemId, 1);
    return itemId;
  }

  List<Arrival> arrivals() {
    return List.copyOf(arrivals);
  }

  /// The turns that the client has been told of.
  List<String> transcripts() {
    return client.events("conversation.item.input_audio_transcription.completed").stream()
        .map(event -> event.get("transcript").asText())
        .toList();
  }

  /// The status of each response that has ended.
  List<String> responses() {
    return client.events("response.done").stream()
        .map(event -> event.at("/response/status").asText())
        .toList();
  }

  @Override
  public void close() throws InterruptedException {
    if (!closed) {
      closed = true;
      microphone.close();
      client.close();
    }
  }
}
