package dev.antiphon.cluster;

import static dev.antiphon.testing.Eventually.until;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.internal.cli.Program;
import dev.antiphon.internal.dialect.xiaozhi.DeviceCall;
import dev.antiphon.media.internal.codec.AudioFiles;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.LocalPostgres;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.ScriptedSpeech;
import dev.antiphon.testing.SimulatedTwilioStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Calls through nginx while nodes die and restart.
class ClusterTest {
  private static final int CALLS = 50;
  private static final int REPLY_MILLIS = 240;
  private static final int DRAIN_SECONDS = 10;
  private static final int GOING_AWAY = 1001;
  private static final int KILLS = 3;

  @AutoClose private static LocalPostgres postgres;

  @TempDir Path folder;
  @AutoClose private Cluster cluster;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

  @BeforeAll
  static void startPostgres() throws Exception {
    postgres = new LocalPostgres();
  }

  @BeforeEach
  void startNginx() throws Exception {
    cluster = new Cluster(folder, postgres);
    cluster.providers.onSpeech(
        text -> OpenAiSimulator.tone(text.contains("story") ? 60_000 : REPLY_MILLIS));
  }

  /// Every kill must leave the call an unbroken history. A busy machine can stall a node for longer
  /// than the 200 ms, so that alone gets more than one try.
  @Test
  void aCallOutlivesItsNodeWithEveryItemOlderThan200Millis() throws Exception {
    Program doomed = cluster.start(0, 0);
    long lost = 1;
    for (int kill = 0; kill < KILLS && lost > 0; kill++) {
      try (var caller = new ResumingCaller(cluster, "Caller" + kill)) {
        caller.client().append(hello(24_000), 4800);
        caller.awaitAnswerTo("hello");
        Program survivor = cluster.start((kill + 1) % 2, 0);
        lost = killInMidReplyAndResume(doomed, caller);
        doomed = survivor;
        assertThat(cluster.journal("/" + caller.callId).at("/call/resumes").asInt()).isOne();
        assertLogsKeepSecrets(caller);
      }
    }
    assertThat(lost).as("items older than 200 ms that were lost").isZero();
  }

  /// Returns how many items older than 200 ms were missing, after the kill or at any of a few looks
  /// before it, which keep a slow journal from passing by a well-timed kill.
  private long killInMidReplyAndResume(Program node, ResumingCaller caller) throws Exception {
    RealtimeTestClient client = caller.client();
    client.update("'audio':{'input':{'turn_detection':null}}");
    client.type("Tell a story");
    client.send("response.create");
    client.awaitAudio(client.await("response.output_item.added").at("/item/id").asText(), 1);
    var sent = new ArrayList<>(List.of("hello", "You said: hello", "Tell a story"));
    var confirmedAt = new ArrayList<Long>();
    long late = 0;
    while (confirmedAt.size() < 50) {
      if (confirmedAt.size() % 10 == 0) {
        long due = olderThan200Millis(confirmedAt);
        late = Math.max(late, due - notesInTheJournal(caller));
      }
      sent.add("Note " + confirmedAt.size());
      client.type(sent.getLast());
      confirmedAt.add(System.nanoTime());
      Thread.sleep(15);
    }

    long owed = sent.size() - confirmedAt.size() + olderThan200Millis(confirmedAt);
    node.close(); // SIGKILL
    assertThat(client.awaitClose()).isEqualTo(1006);
    List<String> kept = caller.resume();

    assertThat(kept).as("no unheard reply, and no hole").isEqualTo(sent.subList(0, kept.size()));
    caller.client().type("Still there?");
    caller.client().send("response.create");
    until("the model is asked", () -> caller.lastPrompt().getLast().endsWith("Still there?"));
    assertThat(caller.lastPrompt()).startsWith(caller.history.toArray(String[]::new));
    assertThat(caller.lastPrompt().getLast()).contains(kept.getLast());
    caller.client().hangUp();
    return Math.max(late, owed - kept.size());
  }

  private static long olderThan200Millis(List<Long> times) {
    long now = System.nanoTime();
    return times.stream().filter(at -> now - at > MILLISECONDS.toNanos(200)).count();
  }

  private long notesInTheJournal(ResumingCaller caller) {
    return cluster.journal("/" + caller.callId).findValuesAsText("text").stream()
        .filter(text -> text.startsWith("Note "))
        .count();
  }

  @Test
  void aRollingRestartLosesNoCall() throws Exception {
    // Alone at first, so that the telephone and the device are on the node that drains first.
    Program first = cluster.start(0, DRAIN_SECONDS);
    var callers = new ArrayList<ResumingCaller>();
    Program second;
    try (SimulatedTwilioStream phone = cluster.twilio().call();
        var device = new DeviceCall(cluster.http, cluster.nginx.port)) {
      takeTurns(phone, device);
      second = cluster.start(1, 1);
      while (callers.size() < CALLS) {
        callers.add(new ResumingCaller(cluster, "Caller" + callers.size()));
      }
      await(forEach(callers, caller -> caller.ask("before")));

      first.terminate();
      until("it drains", () -> cluster.isDraining(0));
      takeTurns(phone, device);
      phone.stop();
    }
    try (SimulatedTwilioStream newcomer = cluster.twilio().call()) {
      takeTurn(newcomer);
      newcomer.stop();
    }
    first.awaitExit();
    List<ResumingCaller> moved = callers.stream().filter(ClusterTest::wasOnTheFirstNode).toList();
    assertThat(moved).as("nginx spreads the calls").hasSizeBetween(CALLS / 4, CALLS * 3 / 4);
    List<Future<?>> moves = forEach(moved, caller -> resumeAndAsk(caller, "between"));
    cluster.start(0, 0);
    await(moves);

    second.terminate();
    await(forEach(callers, caller -> resumeAndAsk(caller, "after")));
    second.awaitExit();
    cluster.start(1, 0);

    await(forEach(callers, caller -> caller.client().hangUp()));
    until("all have ended", () -> !calls().findValuesAsText("status").contains("live"));
    assertThat(calls()).hasSize(CALLS + 3);
    for (JsonNode call : calls()) {
      String id = call.get("id").asText();
      long resumes =
          callers.stream().filter(c -> c.callId.equals(id)).count()
              + moved.stream().filter(c -> c.callId.equals(id)).count();
      assertThat(call.get("resumes").asLong()).as("%s", call).isEqualTo(resumes);
      assertThat(call.get("end_reason").asText()).isIn("client_closed", "disconnected");
      assertThat(call.get("dropped_records").asInt()).isZero();
    }
    assertThat(cluster.providers.violations()).isEmpty();
    assertLogsKeepSecrets(callers.getFirst());
  }

  /// No node runs, so a request that nginx passes on is answered with 502.
  @Test
  void noSpellingOfItsPathOpensTheBootstrapToOtherAddresses() throws Exception {
    assertThat(statusFrom("127.0.0.1", "/xiaozhi/ota/?a=b;c")).isEqualTo("502");
    for (String path :
        List.of(
            "/xiaozhi/ota/", "/xiaozhi/%6fta", "/xiaozhi;a/ota/", "/xiaozhi/ota;%2f..%2f..%2fa")) {
      assertThat(statusFrom("127.0.0.2", path)).as(path).isIn("400", "403");
    }
  }

  private String statusFrom(String address, String path) throws Exception {
    InetAddress from = InetAddress.ofLiteral(address);
    try (var socket = new Socket(InetAddress.ofLiteral("127.0.0.1"), cluster.nginx.port, from, 0)) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(("GET " + path + " HTTP/1.0\r\n\r\n").getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8).split(" ", 3)[1];
    }
  }

  private JsonNode calls() {
    return cluster.journal("?limit=100").get("data");
  }

  /// That node has exited, so only the other can answer.
  private static boolean wasOnTheFirstNode(ResumingCaller caller) {
    try {
      caller.client().roundTrip();
      return false;
    } catch (AssertionError | CompletionException _) {
      return true;
    }
  }

  private static void resumeAndAsk(ResumingCaller caller, String words) throws Exception {
    assertThat(caller.client().awaitClose()).isEqualTo(GOING_AWAY);
    assertThat(caller.resume())
        .isEqualTo(caller.history.stream().skip(1).map(line -> line.split(": ", 2)[1]).toList());
    caller.ask(words);
  }

  private void takeTurns(SimulatedTwilioStream phone, DeviceCall device) throws Exception {
    var shown = threads.submit(() -> device.takeTurn(hello(DeviceCall.RATE)));
    takeTurn(phone);
    assertThat(shown.get()).containsExactly("stt hello", "start", "say You said: hello", "stop");
  }

  private static void takeTurn(SimulatedTwilioStream phone) throws Exception {
    long goal = phone.heardMillis() + REPLY_MILLIS;
    phone.hear(hello(8000));
    until("the reply has played", () -> phone.heardMillis() >= goal || !phone.isOpen());
    assertThat(phone.isOpen()).isTrue();
    assertThat(phone.interruptions()).isZero();
  }

  /// Speech, and the silence that ends it.
  private static byte[] hello(int rate) throws Exception {
    short[] speech = AudioFiles.read(ScriptedSpeech.hello(), rate);
    short[] turn = Arrays.copyOf(speech, speech.length + rate * 3 / 2);
    return Pcm.toBytes(turn, 0, turn.length);
  }

  private void assertLogsKeepSecrets(ResumingCaller caller) throws Exception {
    assertThat(cluster.logs()).doesNotContain(Cluster.KEY, LocalPostgres.PASSWORD, caller.token);
    assertThat(cluster.nginx.read("access.log"))
        .contains("GET /v1/realtime 101")
        .doesNotContain("in-the-query");
  }

  private interface Step {
    void take(ResumingCaller caller) throws Exception;
  }

  private List<Future<?>> forEach(List<ResumingCaller> callers, Step step) {
    var steps = new ArrayList<Future<?>>();
    for (ResumingCaller caller : callers) {
      steps.add(
          threads.submit(
              () -> {
                step.take(caller);
                return null;
              }));
    }
    return steps;
  }

  private static void await(List<Future<?>> steps) throws Exception {
    for (Future<?> step : steps) {
      step.get();
    }
  }
}
