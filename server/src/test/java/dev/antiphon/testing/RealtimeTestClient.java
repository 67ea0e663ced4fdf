package dev.antiphon.testing;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;

/// A strict client of `/v1/realtime`. Every server event is checked against [RealtimeShapes] and
/// [RealtimeRules]; a miss fails the next wait, or [#close].
///
/// Events are read in order through a cursor: [#await] moves it, and fails if it has to pass an
/// `error` event. JSON given to this class may use single quotes.
public final class RealtimeTestClient implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final HttpClient HTTP =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
  private static final ObjectMapper STRICT = new ObjectMapper();
  private static final ObjectMapper LENIENT =
      JsonMapper.builder().enable(JsonReadFeature.ALLOW_SINGLE_QUOTES).build();

  private final RealtimeRules rules;
  private final WebSocket socket;
  private final List<JsonNode> events = new ArrayList<>();
  private final Map<String, List<byte[]>> audio = new HashMap<>();
  private int cursor;
  private int closeCode;
  private AssertionError violation;
  private volatile boolean reading = true;
  private Consumer<JsonNode> eventWatcher = _ -> {};
  private Consumer<byte[]> audioWatcher = _ -> {};

  private RealtimeTestClient(URI uri, Map<String, String> headers, List<String> subprotocols) {
    rules = new RealtimeRules(subprotocols.contains("antiphon.v1"));
    WebSocket.Builder builder = HTTP.newWebSocketBuilder().connectTimeout(PATIENCE);
    headers.forEach(builder::header);
    if (!subprotocols.isEmpty()) {
      builder.subprotocols(
          subprotocols.getFirst(), subprotocols.stream().skip(1).toArray(String[]::new));
    }
    socket = builder.buildAsync(uri, new Listener()).join();
  }

  public static URI uri(int port, String query) {
    return URI.create(
        "ws://127.0.0.1:" + port + "/v1/realtime" + (query.isEmpty() ? "" : "?" + query));
  }

  /// A stock client, whose cursor is past `session.created`.
  public static RealtimeTestClient connect(int port) {
    return connect(uri(port, ""), Map.of());
  }

  /// An `antiphon.v1` client, whose cursor is past `session.created`.
  public static RealtimeTestClient connectWithExtras(int port) {
    return connect(uri(port, ""), Map.of(), "antiphon.v1");
  }

  public static RealtimeTestClient connect(
      URI uri, Map<String, String> headers, String... subprotocols) {
    var client = new RealtimeTestClient(uri, headers, List.of(subprotocols));
    client.await("session.created");
    return client;
  }

  /// Resumes a call with its token alone. The cursor is past `antiphon.resumed`.
  public static RealtimeTestClient resume(int port, String token) {
    var client = connect(uri(port, ""), Map.of(), "antiphon.v1", "antiphon.resume." + token);
    client.await("antiphon.resumed");
    return client;
  }

  /// Waits for the call's resume token, without moving the cursor.
  public synchronized String resumeToken() {
    waitFor("the resume token", () -> !events("antiphon.resume.token").isEmpty());
    return events("antiphon.resume.token").getFirst().get("token").asText();
  }

  /// Ends the call for good, and waits for the server's answer.
  public void hangUp() {
    finish(socket.sendClose(WebSocket.NORMAL_CLOSURE, ""));
    awaitClose();
  }

  /// The HTTP answer to an upgrade that must be refused.
  public static HttpResponse<?> refusal(
      URI uri, Map<String, String> headers, String... subprotocols) {
    try (var _ = connect(uri, headers, subprotocols)) {
      throw new AssertionError("The upgrade was accepted");
    } catch (CompletionException e) {
      if (e.getCause() instanceof WebSocketHandshakeException refused) {
        return refused.getResponse();
      }
      throw e;
    }
  }

  public static JsonNode json(String text) {
    try {
      return LENIENT.readTree(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /// Has the socket's thread pass on each later event and piece of audio as it arrives.
  public synchronized void watch(Consumer<JsonNode> onEvent, Consumer<byte[]> onAudio) {
    eventWatcher = onEvent;
    audioWatcher = onAudio;
  }

  public String subprotocol() {
    return socket.getSubprotocol();
  }

  public void send(String type) {
    send(type, "");
  }

  /// Sends an event; `fields` is the inside of a JSON object.
  public void send(String type, String fields) {
    sendRaw(((ObjectNode) json("{" + fields + "}")).put("type", type).toString());
  }

  public void sendRaw(String text) {
    finish(socket.sendText(text, true));
  }

  public void sendBinary(byte[] bytes) {
    finish(socket.sendBinary(ByteBuffer.wrap(bytes), true));
  }

  /// Sends the audio in one append.
  public void append(byte[] bytes) {
    String base64 = Base64.getEncoder().encodeToString(bytes);
    sendRaw("{\"type\":\"input_audio_buffer.append\",\"audio\":\"" + base64 + "\"}");
  }

  /// Sends the audio in appends of `step` bytes, as fast as they are taken.
  public void append(byte[] bytes, int step) {
    for (int at = 0; at < bytes.length; at += step) {
      append(Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + step)));
    }
  }

  /// Updates the session with these fields, and returns the whole of it.
  public JsonNode update(String fields) {
    send("session.update", "'session':{" + fields + "}");
    return await("session.updated").get("session");
  }

  /// Waits until the server has dealt with all that was sent, moving the cursor to that point.
  public void roundTrip() {
    update("");
  }

  /// Adds a user message, and returns its id.
  public String type(String text) {
    send(
        "conversation.item.create",
        "'item':{'type':'message','role':'user','content':[{'type':'input_text','text':%s}]}"
            .formatted(STRICT.valueToTree(text).toString()));
    return await("conversation.item.done").at("/item/id").asText();
  }

  /// Moves the cursor past the next event of this type, and returns it.
  public synchronized JsonNode await(String type) {
    while (true) {
      waitFor(type, () -> cursor < events.size());
      JsonNode event = events.get(cursor++);
      String found = event.get("type").asText();
      if (found.equals(type)) {
        return event;
      }
      if (found.equals("error")) {
        throw new AssertionError("While waiting for " + type + ": " + event);
      }
    }
  }

  /// Says whether such an event has come or comes in time, wherever the cursor is.
  public synchronized boolean awaitAny(Predicate<JsonNode> wanted, Duration patience)
      throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (events.stream().noneMatch(wanted)) {
      long left = deadline - System.nanoTime();
      if (left <= 0 || closeCode != 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    return true;
  }

  /// Like [#await], returning the types passed on the way and this one, with repeats merged.
  public synchronized List<String> typesThrough(String type) {
    int from = cursor;
    await(type);
    return typesOf(events.subList(from, cursor));
  }

  /// The `error` object of the next error event.
  public JsonNode awaitError() {
    return await("error").get("error");
  }

  /// The `response` object of the next `response.done`.
  public JsonNode awaitResponse() {
    return await("response.done").get("response");
  }

  /// Waits until this much of an item's audio has come, without moving the cursor.
  public synchronized void awaitAudio(String itemId, int bytes) {
    waitFor(bytes + " bytes of audio", () -> audio(itemId).length >= bytes);
  }

  /// Waits for the server to close, and returns the code; 1006 if it sent none.
  public synchronized int awaitClose() {
    waitFor("the close", () -> closeCode != 0);
    return closeCode;
  }

  /// All events so far, wherever the cursor is.
  public synchronized List<JsonNode> events() {
    return List.copyOf(events);
  }

  public List<JsonNode> events(String type) {
    return events().stream().filter(event -> event.get("type").asText().equals(type)).toList();
  }

  /// The types of all events so far, with repeats merged.
  public List<String> types() {
    return typesOf(events());
  }

  /// An item's audio so far, one entry for each delta or binary frame.
  public synchronized List<byte[]> packets(String itemId) {
    return List.copyOf(audio.getOrDefault(itemId, List.of()));
  }

  public byte[] audio(String itemId) {
    var joined = new ByteArrayOutputStream();
    packets(itemId).forEach(joined::writeBytes);
    return joined.toByteArray();
  }

  /// The ids of the conversation's items in order, as the events so far tell it.
  public synchronized List<String> conversation() {
    return rules.conversation();
  }

  /// Stops taking messages off the socket, for good.
  public void stopReading() {
    reading = false;
  }

  /// Drops the connection with no close frame, as a client that vanishes does.
  @Override
  public synchronized void close() {
    socket.abort();
    if (violation != null) {
      throw new AssertionError(violation.getMessage(), violation);
    }
  }

  private static List<String> typesOf(List<JsonNode> some) {
    var types = new ArrayList<String>();
    for (JsonNode event : some) {
      String type = event.get("type").asText();
      if (types.isEmpty() || !types.getLast().equals(type)) {
        types.add(type);
      }
    }
    return types;
  }

  private static void finish(CompletableFuture<?> send) {
    send.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
  }

  private synchronized void waitFor(String what, BooleanSupplier done) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (violation == null && !done.getAsBoolean()) {
      long left = deadline - System.nanoTime();
      if (left <= 0 || closeCode != 0) {
        String why = closeCode == 0 ? "Timed out" : "Closed with " + closeCode;
        throw new AssertionError(why + " while waiting for " + what + ", after " + types());
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException e) {
        throw new AssertionError("Interrupted while waiting for " + what, e);
      }
    }
    if (violation != null) {
      throw new AssertionError(violation.getMessage(), violation);
    }
  }

  private synchronized void received(String text, byte[] binary) {
    try {
      if (binary != null) {
        keepAudio(true, binary);
      } else {
        JsonNode event = STRICT.readTree(text);
        rules.check(event);
        if (event.get("type").asText().equals("response.output_audio.delta")) {
          keepAudio(false, Base64.getDecoder().decode(event.get("delta").asText()));
        }
        events.add(event);
        eventWatcher.accept(event);
      }
    } catch (IOException | RuntimeException | AssertionError e) {
      if (violation == null) {
        String shown = text.substring(0, Math.min(1_000, text.length()));
        violation = new AssertionError(e.getMessage() + ": " + shown + " after " + types(), e);
      }
    }
    notifyAll();
  }

  private void keepAudio(boolean binary, byte[] bytes) {
    audio
        .computeIfAbsent(rules.checkAudio(binary, bytes.length), _ -> new ArrayList<>())
        .add(bytes);
    audioWatcher.accept(bytes);
  }

  private synchronized void closed(int code) {
    closeCode = code;
    notifyAll();
  }

  private final class Listener implements WebSocket.Listener {
    private final StringBuilder text = new StringBuilder();
    private final ByteArrayOutputStream binary = new ByteArrayOutputStream();

    @Override
    public CompletionStage<?> onText(WebSocket from, CharSequence piece, boolean last) {
      text.append(piece);
      if (last) {
        received(text.toString(), null);
        text.setLength(0);
      }
      return readOn(from);
    }

    @Override
    public CompletionStage<?> onBinary(WebSocket from, ByteBuffer piece, boolean last) {
      byte[] bytes = new byte[piece.remaining()];
      piece.get(bytes);
      binary.writeBytes(bytes);
      if (last) {
        received("(binary)", binary.toByteArray());
        binary.reset();
      }
      return readOn(from);
    }

    private CompletionStage<?> readOn(WebSocket from) {
      if (reading) {
        from.request(1);
      }
      return null;
    }

    @Override
    public CompletionStage<?> onClose(WebSocket from, int code, String reason) {
      closed(code);
      return null;
    }

    @Override
    public void onError(WebSocket from, Throwable error) {
      closed(1006);
    }
  }
}
