package dev.antiphon.internal.limits;

import static dev.antiphon.internal.limits.GreedyClient.text;
import static dev.antiphon.testing.RawSocketClient.CONTINUATION;
import static dev.antiphon.testing.RawSocketClient.FIN;
import static dev.antiphon.testing.RawSocketClient.PING;
import static dev.antiphon.testing.RawSocketClient.TEXT;
import static dev.antiphon.testing.RawSocketClient.frame;
import static dev.antiphon.testing.RealtimeTestClient.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.cli.Program;
import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.RawSocketClient.Answer;
import dev.antiphon.testing.SimulatedTwilio;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// A server with a 256 MB heap refuses input past each limit, while one healthy call goes on
/// through all of it. With `-Dmeasure`, it prints how soon after the first byte, and how that call
/// kept its pace.
class SmallHeapTest {
  private static final int MIB = 1 << 20;
  private static final int MAX_CALLS = 20;
  private static final int MAX_PER_KEY = 12;

  /// For the limits that each connection has to itself.
  private static final int CLIENTS = SmallServer.MEASURE ? 3 : 1;

  private static final String REALTIME = "/v1/realtime";
  private static final String GREEDY = "Authorization: Bearer greedy";
  private static final String OTHER = "Authorization: Bearer other";
  private static final List<String> DEVICES =
      List.of("02:00:00:00:00:01", "02:00:00:00:00:02", "02:00:00:00:00:03");
  private static final AtomicInteger NEXT_DEVICE = new AtomicInteger();
  private static final String NO_MEMORY = "memory limit";
  private static final String CLEAR = "{\"type\":\"input_audio_buffer.clear\"}";
  private static final String PUSH_MU_LAW =
      """
      {"type":"session.update","session":{"audio":{"input":
        {"turn_detection":null,"format":{"type":"audio/pcmu"}}}}}
      """;

  /// Long enough for a gap that has begun to show.
  private static final Duration SETTLE = Duration.ofMillis(200);

  private static Program server;
  private static URI url;
  private static HealthyCall healthy;

  private interface Act {
    void on(GreedyClient client) throws Exception;
  }

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    server =
        new Program(
            folder,
            Map.of(
                "VOICEAGENT_API_KEYS",
                "healthy,greedy,other",
                "VOICEAGENT_JOURNAL_URL",
                "jdbc:sqlite:journal.db",
                "VOICEAGENT_MAX_CALLS",
                String.valueOf(MAX_CALLS),
                "VOICEAGENT_MAX_CALLS_PER_KEY",
                String.valueOf(MAX_PER_KEY),
                "VOICEAGENT_XIAOZHI_DEVICES",
                String.join(",", DEVICES),
                "TWILIO_AUTH_TOKEN",
                "token"),
            SmallServer.command(SmallServer.VECTORS));
    url = server.awaitUrl();

    healthy = new HealthyCall(url, "healthy");
    healthy.assertGoesOn();
    report("Before", "");
  }

  @AfterAll
  static void theHealthyCallWentOnAndTheMemoryCameBack() throws Exception {
    try (var _ = server;
        var _ = healthy) {
      try (GreedyClient client = realtime().reading()) {
        client.send(PUSH_MU_LAW.replace("pcmu", "pcm"));
        client.send(append(15 * MIB));
        assertThat(client.errors()).as("the protocol's largest append").isEmpty();
      }
      healthy.assertGoesOn();
      report("Afterwards", "");

      assertThat(server.log()).doesNotContain("OutOfMemoryError", "SEVERE");
    }
  }

  /// When it measures, it then waits for a new reply, which the next input will fall into.
  private static void report(String what, String figures) throws InterruptedException {
    if (SmallServer.MEASURE) {
      Thread.sleep(SETTLE);
      System.out.printf("%-34s %-36s healthy call: %s%n", what, figures, healthy.pace());
      healthy.awaitStartOfReply();
    }
  }

  private static GreedyClient realtime() throws Exception {
    return GreedyClient.open(url.getPort(), REALTIME, GREEDY);
  }

  private static GreedyClient device() throws Exception {
    String id = "Device-Id: " + DEVICES.get(NEXT_DEVICE.getAndIncrement() % DEVICES.size());
    String clientId = "Client-Id: 6f1c1b0e-8d5a-4c57-9d55-0c2f3a4b5c6d";
    Answer reply = RawSocketClient.http(url.getPort(), "POST", "/xiaozhi/ota/", "", id, clientId);
    String token = "Authorization: Bearer " + json(reply.body()).at("/websocket/token").asText();
    GreedyClient client = GreedyClient.open(url.getPort(), "/xiaozhi/v1/", id, clientId, token);
    client.send("{\"type\":\"hello\"}");
    return client;
  }

  private static GreedyClient telephone() throws Exception {
    var twilio = new SimulatedTwilio(url.getPort(), "http://localhost", "token");
    String signature =
        twilio.signed("ws://localhost/twilio/stream", Map.of()).get("x-twilio-signature");
    return GreedyClient.open(url.getPort(), "/twilio/stream", "X-Twilio-Signature: " + signature);
  }

  /// Has so many clients act at the same time. None hangs up before all have finished.
  private static void atOnce(String what, int count, Callable<GreedyClient> open, Act act)
      throws Exception {
    var clients = new ArrayList<GreedyClient>();
    try (var threads = Executors.newCachedThreadPool()) {
      for (int i = 0; i < count; i++) {
        clients.add(open.call());
      }
      var acts = new ArrayList<Callable<Void>>();
      for (GreedyClient client : clients) {
        acts.add(
            () -> {
              act.on(client);
              return null;
            });
      }
      try {
        for (var done : threads.invokeAll(acts, 2, TimeUnit.MINUTES)) {
          done.get();
        }
      } finally {
        for (GreedyClient client : clients) {
          client.close();
        }
      }
    }
    long slowest = clients.stream().mapToLong(GreedyClient::millisToRefusal).max().orElseThrow();
    report(what, "%d at once, refused within %d ms".formatted(count, slowest));
  }

  private static void refuses(
      String what, Callable<GreedyClient> open, byte[] input, int times, String... words)
      throws Exception {
    atOnce(
        what,
        CLIENTS,
        open,
        client -> {
          client.reading().send(input, times);
          assertThat(client.nextRefusal()).contains(words);
        });
  }

  /// Each client keeps within a call's limits, and together they ask for more than the heap.
  private static void runsOutOfRoom(String what, Act act) throws Exception {
    var errors = new CopyOnWriteArrayList<String>();
    atOnce(
        what,
        MAX_PER_KEY,
        SmallHeapTest::realtime,
        client -> {
          act.on(client);
          errors.addAll(client.errors());
        });
    assertThat(errors).isNotEmpty().allSatisfy(error -> assertThat(error).contains(NO_MEMORY));
  }

  private static byte[] thousand(byte[] frame) {
    var all = new ByteArrayOutputStream();
    for (int i = 0; i < 1_000; i++) {
      all.writeBytes(frame);
    }
    return all.toByteArray();
  }

  private static String append(int bytes) {
    return "{\"type\":\"input_audio_buffer.append\",\"audio\":\"%s\"}"
        .formatted("A".repeat(bytes / 6 * 8));
  }

  private static String item(String id, String part) {
    return """
    {"type":"conversation.item.create",
     "item":{"id":%s,"type":"message","role":"user","content":[%s]}}
    """
        .formatted(id, part);
  }

  @Test
  void callsForOneKeyAndForTheServer() throws Exception {
    var open = new ArrayList<GreedyClient>();
    try {
      while (open.size() < MAX_PER_KEY) {
        open.add(realtime());
      }
      while (open.size() < MAX_CALLS - 1) { // The healthy call has the last slot.
        open.add(GreedyClient.open(url.getPort(), REALTIME, OTHER));
      }
      refusesUpgrade("Calls", OTHER, 503, "not taking more calls");
      refusesUpgrade("Calls for one key", GREEDY, 429, "VOICEAGENT_MAX_CALLS_PER_KEY");
    } finally {
      for (GreedyClient client : open) {
        client.close();
      }
    }
  }

  private static void refusesUpgrade(String what, String key, int status, String words)
      throws Exception {
    refusesRequest(
        what, () -> RawSocketClient.tryUpgrade(url.getPort(), REALTIME, key), status, words);
  }

  private static void refusesRequest(
      String what, Callable<Answer> request, int status, String words) throws Exception {
    long start = System.nanoTime();
    Answer answer = request.call();
    report(what, "refused in %d ms".formatted((System.nanoTime() - start) / 1_000_000));
    assertThat(answer.status()).isEqualTo(status);
    assertThat(answer.body()).contains(words);
  }

  @Test
  void httpBodies() throws Exception {
    String body = "&".repeat(128 * 1024 + 1);
    for (String path : List.of("/twilio/voice", "/v1/realtime/client_secrets")) {
      refusesRequest(
          "Body, " + path,
          () -> RawSocketClient.http(url.getPort(), "POST", path, body, GREEDY),
          413,
          "131072 bytes");
    }
  }

  @Test
  void messageSizeAndNesting() throws Exception {
    Callable<GreedyClient> realtime = SmallHeapTest::realtime;
    byte[] nested = text("[".repeat(65) + "]".repeat(65));
    refuses("Message size", realtime, text(append(16 * MIB)), 1, "22020096 bytes");
    refuses("Event size", realtime, text("[\"" + "a".repeat(MIB) + "\"]"), 1, "1048576 bytes");
    refuses("JSON tokens", realtime, text("[" + "{},".repeat(300_000) + "0]"), 1, "100000 JSON");
    refuses("Nesting", realtime, nested, 1, "64 deep");

    Callable<GreedyClient> telephone = SmallHeapTest::telephone;
    refuses("Message size, Twilio", telephone, text(" ".repeat(262_145)), 1, "1009", "262144");
    refuses("Nesting, Twilio", telephone, nested, 1, "1009", "64 deep");
    refuses("JSON tokens, Twilio", telephone, text("[" + "0,".repeat(10_000) + "0]"), 1, "10000");
  }

  @Test
  void rates() throws Exception {
    Callable<GreedyClient> realtime = SmallHeapTest::realtime;
    byte[] pings = thousand(frame(FIN | PING, new byte[0]));
    refuses("Pings", realtime, pings, 5_000, "1008", "frame rate limit");
    refuses(
        "Empty frames, xiaozhi",
        SmallHeapTest::device,
        thousand(frame(FIN | RawSocketClient.BINARY, new byte[0])),
        5_000,
        "frame rate limit");
    atOnce(
        "Fragments",
        CLIENTS,
        realtime,
        client -> {
          client.reading().send(frame(TEXT, new byte[0]), 1);
          client.send(thousand(frame(CONTINUATION, new byte[0])), 5_000);
          assertThat(client.nextRefusal()).contains("1008", "frame rate limit");
        });
    refuses("Events", realtime, thousand(text(CLEAR)), 100, "1008", "event rate limit");
    refuses(
        "Events, xiaozhi",
        SmallHeapTest::device,
        thousand(text("{\"type\":\"abort\"}")),
        100,
        "event rate limit");

    byte[] minute = text(append(60 * 8_000));
    atOnce(
        "Audio rate",
        1,
        realtime,
        client -> {
          client.reading().send(PUSH_MU_LAW);
          for (int i = 0; i < 240; i++) {
            client.send(minute, 1);
            client.send(CLEAR);
          }
          assertThat(client.nextRefusal()).contains("1008", "audio rate limit");
        });
  }

  @Test
  void aRecordingInTheSmallestPiecesIsWithinTheRates() throws Exception {
    try (GreedyClient client = realtime().reading()) {
      client.send(PUSH_MU_LAW);
      client.send(thousand(text(append(84))), 30);
      assertThat(client.errors()).isEmpty();
    }
  }

  @Test
  void historyForgetsItsOldest() throws Exception {
    String part = "{\"type\":\"input_text\",\"text\":\"Hello\"}";
    String retrieve = "{\"type\":\"conversation.item.retrieve\",\"item_id\":\"first\"}";
    try (GreedyClient client = realtime().reading()) {
      client.send(item("\"first\"", part));
      client.send(text(item("null", part)), 1_999);
      client.send(retrieve);
      assertThat(client.errors()).isEmpty();
      client.send(item("null", part));
      client.send(retrieve);
      assertThat(client.errors()).singleElement().asString().contains("invalid_item_id");
    }
  }

  @Test
  void unfinishedMessages() throws Exception {
    byte[] begun = frame(TEXT, append(15 * MIB).getBytes(UTF_8));
    var allBegun = new CyclicBarrier(MAX_PER_KEY);
    runsOutOfRoom(
        "Memory, messages",
        client -> {
          client.reading().send(PUSH_MU_LAW.replace("pcmu", "pcm"));
          client.send(begun, 1);
          allBegun.await(1, TimeUnit.MINUTES);
          client.send(frame(FIN | CONTINUATION, new byte[0]), 1);
        });
  }

  @Test
  void uncommittedAudio() throws Exception {
    byte[] fiveSeconds = text(append(5 * 8_000));
    runsOutOfRoom(
        "Memory, audio",
        client -> {
          client.reading().send(PUSH_MU_LAW);
          client.send(fiveSeconds, 70);
          client.send("{\"type\":\"input_audio_buffer.commit\"}");
        });
  }

  @Test
  void audioItems() throws Exception {
    String audio = "A".repeat(350 * 8_000 / 3 * 4);
    byte[] item = text(item("null", "{\"type\":\"input_audio\",\"audio\":\"" + audio + "\"}"));
    runsOutOfRoom(
        "Memory, audio items",
        client -> {
          client.reading().send(PUSH_MU_LAW);
          client.send(item, 2);
        });
  }

  @Test
  void textWhoseAnswersAreNotRead() throws Exception {
    String wide = "帽" + "a".repeat(MIB - 1_000);
    String update = "{\"type\":\"session.update\",\"session\":{%s}}";
    String schema = "{\"enum\":[" + "{},".repeat(49_000) + "0]}";
    List<byte[]> events =
        List.of(
            text(update.formatted("\"instructions\":\"" + wide + "\"")),
            text(update.formatted("\"model\":\"" + wide + "\"")),
            text(update.formatted("\"tools\":[{\"name\":\"t\",\"parameters\":" + schema + "}]")),
            text(item("null", "{\"type\":\"input_text\",\"text\":\"" + wide + "\"}")));
    runsOutOfRoom(
        "Memory, text",
        client -> {
          events.forEach(event -> client.send(event, 4));
          client.reading();
        });
  }
}
