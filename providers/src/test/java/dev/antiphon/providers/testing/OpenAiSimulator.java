package dev.antiphon.providers.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;

/// A strict stand-in, on loopback, for an OpenAI-compatible server: chat, transcription and speech.
///
/// Scripts run on the request's virtual thread and may block. Any of them may throw a [Refusal] or
/// call [#stall]. Unscripted, chat repeats the user, every transcript is "hello", and speech is a
/// [#tone] of 10 ms for each character.
public final class OpenAiSimulator implements AutoCloseable {
  public static final String CHAT = "/v1/chat/completions";
  public static final String TRANSCRIPTION = "/v1/audio/transcriptions";
  public static final String SPEECH = "/v1/audio/speech";
  public static final int SPEECH_RATE = 24_000;

  static final ObjectMapper JSON = new ObjectMapper();

  private static final int MAX_RECORDED = 10_000;

  static {
    // Otherwise each small write waits some 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  /// A request that passed every check.
  ///
  /// @param path one of [#CHAT], [#TRANSCRIPTION] and [#SPEECH]
  /// @param headers by name, in any case
  /// @param body the JSON, or a form's text fields
  /// @param clientPort tells connections apart
  public record Request(String path, Headers headers, JsonNode body, int clientPort) {
    /// A chat's messages, each as `role: content`, with `name(arguments)` for a tool call.
    public List<String> messages() {
      var lines = new ArrayList<String>();
      for (JsonNode message : body.path("messages")) {
        var line = new StringBuilder(message.path("role").asText()).append(':');
        if (message.hasNonNull("content")) {
          line.append(' ').append(message.path("content").asText());
        }
        for (JsonNode call : message.path("tool_calls")) {
          line.append(' ').append(call.at("/function/name").asText());
          line.append('(').append(call.at("/function/arguments").asText()).append(')');
        }
        lines.add(line.toString());
      }
      return lines;
    }

    /// The role of a chat's last message: `user` or `tool`.
    public String lastRole() {
      return last().path("role").asText();
    }

    /// The content of a chat's last message.
    public String lastText() {
      return last().path("content").asText();
    }

    private JsonNode last() {
      return body.path("messages").path(body.path("messages").size() - 1);
    }
  }

  /// An uploaded utterance.
  @SuppressWarnings("ArrayRecordComponent")
  public record Audio(short[] samples, int rate) {}

  /// An error answer; in a chat stream that has begun, an error event.
  public static final class Refusal extends RuntimeException {
    final int status;
    final String code;
    private final JsonNode body;

    public Refusal(int status, String code, String message) {
      this(status, code, message, usualShape(code, message));
    }

    private Refusal(int status, String code, String message, JsonNode body) {
      super(message);
      this.status = status;
      this.code = code;
      this.body = body;
    }

    String json() {
      return body.toString();
    }

    /// A refusal in a vendor's own JSON, written with `'` for `"` and `%s` for the message.
    static Refusal shaped(int status, String shape, String message) {
      try {
        String body = shape.replace('\'', '"').replace("%s", JSON.writeValueAsString(message));
        return new Refusal(status, "", message, JSON.readTree(body));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private static JsonNode usualShape(String code, String message) {
      ObjectNode body = JSON.createObjectNode();
      body.putObject("error").put("message", message).put("code", code).putNull("param");
      return body;
    }
  }

  /// Writes an answer to a request.
  @FunctionalInterface
  public interface Script<T> {
    void run(Request request, T out) throws Exception;
  }

  /// Makes an answer from what was sent.
  @FunctionalInterface
  public interface Answer<T, R> {
    R to(T sent) throws Exception;
  }

  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final HttpServer server;
  private final Queue<Request> requests = new LinkedBlockingQueue<>(MAX_RECORDED);
  private final Queue<String> violations = new LinkedBlockingQueue<>(MAX_RECORDED);
  private final Map<String, Script<RawResponse>> overrides = new ConcurrentHashMap<>();
  private volatile String key = "";
  private volatile OpenAiVendor vendor = OpenAiVendor.GENERIC;
  private volatile int contextChars = Integer.MAX_VALUE;
  private volatile Script<ChatStream> chat =
      (request, out) -> out.say("You said: ", request.lastText());
  private volatile Answer<Audio, String> transcription = _ -> "hello";
  private volatile Answer<String, short[]> speech = text -> tone(10 * text.length());

  /// Starts on a free port.
  public OpenAiSimulator() {
    try {
      server =
          HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 1024);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.createContext("/v1/models", OpenAiSimulator::listNoModels);
    server.start();
  }

  /// 440 Hz at [#SPEECH_RATE].
  public static short[] tone(int millis) {
    var samples = new short[SPEECH_RATE / 1000 * millis];
    for (int i = 0; i < samples.length; i++) {
      samples[i] = (short) (8000 * Math.sin(2 * Math.PI * 440 * i / SPEECH_RATE));
    }
    return samples;
  }

  /// Sends nothing until the simulator closes. It fits any script: `_ -> stall()`.
  @SuppressWarnings("TypeParameterUnusedInFormals") // It never returns.
  public static <T> T stall() throws InterruptedException {
    new CountDownLatch(1).await();
    throw new AssertionError();
  }

  public String baseUrl() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/v1";
  }

  public OpenAiSimulator requireKey(String apiKey) {
    key = apiKey;
    return this;
  }

  public OpenAiSimulator as(OpenAiVendor played) {
    vendor = played;
    return this;
  }

  /// Refuses a chat whose messages, with four characters for each token of its limit, are longer.
  public OpenAiSimulator withContext(int chars) {
    contextChars = chars;
    return this;
  }

  /// The stream is finished properly when the script returns.
  public OpenAiSimulator onChat(Script<ChatStream> script) {
    chat = script;
    return this;
  }

  public OpenAiSimulator onTranscription(Answer<Audio, String> script) {
    transcription = script;
    return this;
  }

  /// The script gives samples at [#SPEECH_RATE], unless the vendor has another.
  public OpenAiSimulator onSpeech(Answer<String, short[]> script) {
    speech = script;
    return this;
  }

  /// Answers a path's valid requests byte by byte, for quirks and faults.
  public OpenAiSimulator onRaw(String path, Script<RawResponse> script) {
    overrides.put(path, script);
    return this;
  }

  /// The valid requests to a path so far, oldest first.
  public List<Request> requests(String path) {
    return requests.stream().filter(request -> request.path().equals(path)).toList();
  }

  /// Why requests were refused before they reached a script.
  public List<String> violations() {
    return List.copyOf(violations);
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }

  /// A starting server asks for the list, which is not recorded among the requests.
  private static void listNoModels(HttpExchange exchange) throws IOException {
    new RawResponse(exchange)
        .begin(200, "application/json")
        .write("{\"object\":\"list\",\"data\":[]}");
    exchange.close();
  }

  /// An exception that escapes makes the server drop the connection.
  private void handle(HttpExchange exchange) throws IOException {
    var out = new RawResponse(exchange);
    boolean valid = false;
    try {
      byte[] bytes = exchange.getRequestBody().readAllBytes();
      OpenAiRules.checkHead(exchange);
      vendor.checkKey(exchange.getRequestHeaders(), key);
      String path = exchange.getRequestURI().getPath();
      Upload upload = path.equals(TRANSCRIPTION) ? Upload.parse(exchange, bytes) : null;
      JsonNode body = upload != null ? upload.fields() : OpenAiRules.json(exchange, bytes);
      OpenAiRules.checkBody(path, body);
      checkAsVendor(path, body);
      valid = true;
      var request =
          new Request(
              path, exchange.getRequestHeaders(), body, exchange.getRemoteAddress().getPort());
      requests.offer(request);
      answer(request, upload, out);
    } catch (Refusal refusal) {
      if (!valid) {
        violations.offer(refusal.getMessage());
      }
      if (out.hasBegun()) {
        out.write("data: " + refusal.json() + "\n\n");
      } else {
        out.begin(refusal.status, "application/json").write(refusal.json());
      }
    } catch (Exception e) {
      throw new IOException(e);
    }
    exchange.close();
  }

  private void checkAsVendor(String path, JsonNode body) {
    if (path.equals(SPEECH)) {
      vendor.checkSpeech(body);
    } else if (path.equals(CHAT)) {
      vendor.checkChat(body);
      long reserved = 4L * body.path("max_tokens").asInt();
      if (body.path("messages").toString().length() + reserved > contextChars) {
        throw vendor.tooLong();
      }
    }
  }

  private void answer(Request request, Upload upload, RawResponse out) throws Exception {
    if (overrides.containsKey(request.path())) {
      overrides.get(request.path()).run(request, out);
    } else if (request.path().equals(CHAT)) {
      var stream = new ChatStream(request, out, vendor);
      chat.run(request, stream);
      stream.end();
    } else if (request.path().equals(TRANSCRIPTION)) {
      String json =
          JSON.createObjectNode().put("text", transcription.to(upload.audio())).toString();
      out.begin(200, "application/json").write(json);
    } else {
      short[] samples = speech.to(request.body().path("input").asText());
      var audio = ByteBuffer.allocate(2 * samples.length).order(ByteOrder.LITTLE_ENDIAN);
      audio.asShortBuffer().put(samples);
      String format = request.body().path("response_format").asText();
      out.begin(200, "audio/" + format);
      if (format.equals("wav")) {
        out.write(streamingWavHeader(vendor.speechRate()));
      }
      out.write(audio.array());
    }
  }

  /// Like the service's, it does not know the length.
  private static byte[] streamingWavHeader(int rate) {
    var header = ByteBuffer.allocate(44).order(ByteOrder.LITTLE_ENDIAN);
    header.put("RIFF".getBytes(UTF_8)).putInt(-1).put("WAVEfmt ".getBytes(UTF_8)).putInt(16);
    header.putShort((short) 1).putShort((short) 1).putInt(rate).putInt(2 * rate);
    header.putShort((short) 2).putShort((short) 16).put("data".getBytes(UTF_8)).putInt(-1);
    return header.array();
  }
}
