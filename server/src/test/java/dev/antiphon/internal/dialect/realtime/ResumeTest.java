package dev.antiphon.internal.dialect.realtime;

import static dev.antiphon.testing.RealtimeTestClient.json;
import static dev.antiphon.testing.RealtimeTestClient.resume;
import static dev.antiphon.testing.RealtimeTestClient.uri;
import static dev.antiphon.testing.ScriptedSpeech.beeps;
import static dev.antiphon.testing.ScriptedSpeech.hearing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.Antiphon;
import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.CallSecret;
import dev.antiphon.internal.journal.Journal;
import dev.antiphon.internal.journal.StoredRecord;
import dev.antiphon.internal.journal.TakeOver;
import dev.antiphon.internal.limits.HeapShare;
import dev.antiphon.internal.transport.Refusal;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.TestCalls;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Whole servers, of which two on one SQLite file are two nodes.
class ResumeTest {
  private static final String TEXT = "'output_modalities':['text']";

  private final List<Prompt> prompts = new CopyOnWriteArrayList<>();
  private final List<Map<String, String>> metadata = new CopyOnWriteArrayList<>();
  private volatile Agent agent = (prompt, reply) -> reply.say("You said: " + prompt.userText());
  @TempDir Path folder;

  private Antiphon.Builder node() {
    return Antiphon.builder()
        .port(0)
        .setting("JOURNAL_URL", "jdbc:sqlite:" + folder.resolve("journal.db"))
        .recognizer(hearing())
        .synthesizer(beeps())
        .agent(
            call -> {
              metadata.add(call.metadata());
              return (prompt, reply) -> {
                prompts.add(prompt);
                agent.respond(prompt, reply);
              };
            });
  }

  private static RealtimeTestClient dial(Antiphon server) {
    return RealtimeTestClient.connectWithExtras(server.port());
  }

  private static Map<String, String> bearing(String key) {
    return Map.of("Authorization", "Bearer " + key);
  }

  private static String ask(RealtimeTestClient client, String text) {
    client.type(text);
    client.send("response.create");
    return LiveServer.words(client.awaitResponse());
  }

  private static JsonNode first(RealtimeTestClient client, String type) {
    return client.events(type).getFirst();
  }

  private static String refusal(Antiphon server, String token, Map<String, String> headers) {
    HttpResponse<?> answer =
        RealtimeTestClient.refusal(
            uri(server.port(), ""), headers, "antiphon.v1", "antiphon.resume." + token);
    return answer.statusCode() + " " + json(answer.body().toString()).at("/error/code").asText();
  }

  /// The answer is a 404 until the call's own node has written it.
  private static void awaitNoRoom(Antiphon full, String token) throws InterruptedException {
    Eventually.until(
        "it has no room", () -> refusal(full, token, Map.of()).equals("503 server_full"));
  }

  @Test
  void aCallOutlivesARestartWithItsSettingsAndHistory() {
    String token;
    JsonNode session;
    List<String> items;
    try (var server = node().start();
        var client =
            RealtimeTestClient.connect(
                uri(server.port(), "model=m&metadata.who=Ada"), Map.of(), "antiphon.v1")) {
      token = client.resumeToken();
      client.update(
          """
          'instructions':'Be brief.','tools':[{'name':'look','parameters':{'type':'object'}}],
          'audio':{'input':{'format':{'type':'audio/opus'},'transcription':{'language':'de'},
                            'turn_detection':{'type':'server_vad','silence_duration_ms':700}},
                   'output':{'format':{'type':'audio/pcm','rate':16000},'speed':1.25}}""");
      session = client.update(TEXT + ",'max_output_tokens':50");
      ask(client, "one");
      items = client.conversation();
      server.close();
      assertThat(client.awaitClose()).isEqualTo(1001);
    }

    try (var server = node().setting("MAX_CALL_SECONDS", "86400").start();
        var client = resume(server.port(), token)) {
      assertThat(first(client, "session.created").get("session")).isEqualTo(session);
      assertThat(client.conversation()).isEqualTo(items);
      assertThat(client.resumeToken()).isEqualTo(token);
      assertThat(ask(client, "two")).isEqualTo("You said: two");
      assertThat(client.events("response.created")).hasSize(1);
      assertThat(prompts.getLast().instructions()).isEqualTo("Be brief.");
      assertThat(prompts.getLast().messages())
          .containsExactly(
              new Message.User("one"),
              new Message.Assistant("You said: one", false),
              new Message.User("two"));
      assertThat(metadata).containsExactly(Map.of("who", "Ada"), Map.of("who", "Ada"));
    }
  }

  @Test
  void aFullServerLetsACallReplaceItsOwnConnectionAndNoOther() throws Exception {
    try (var full = node().maxCalls(1).start();
        var other = node().start();
        var old = dial(full);
        var elsewhere = dial(other)) {
      awaitNoRoom(full, elsewhere.resumeToken());
      assertThat(ask(elsewhere, "still")).isEqualTo("You said: still");

      try (var fresh = resume(full.port(), old.resumeToken())) {
        assertThat(old.awaitError().get("code").asText()).isEqualTo("call_taken_over");
        assertThat(old.awaitClose()).isEqualTo(4409);
        assertThat(ask(fresh, "here")).isEqualTo("You said: here");
        assertThat(RealtimeTestClient.refusal(uri(full.port(), ""), Map.of()).statusCode())
            .isEqualTo(503);
      }
    }
  }

  @Test
  void aCallThatHasOnlyJustBegunResumesOnAnotherNode() throws Exception {
    try (var one = node().start();
        var two = node().start()) {
      for (int i = 0; i < 3; i++) {
        try (var old = dial(one);
            var client = resume(two.port(), old.resumeToken())) {
          assertThat(first(client, "antiphon.resumed").get("lost_records").asInt()).isZero();
        }
      }
    }
  }

  @ParameterizedTest(name = "on {0} nodes")
  @ValueSource(ints = {1, 2})
  void everyConnectionsAudioIsCountedThoughItIsTakenOver(int nodes) throws Exception {
    try (var one = node().start();
        var two = node().start()) {
      RealtimeTestClient client = dial(one);
      for (int i = 1; i <= 3; i++) {
        try (var old = client) {
          old.update("'audio':{'input':{'turn_detection':null}}");
          old.append(new byte[20 * 48_000], 48_000);
          old.roundTrip();
          client = resume((i % nodes == 0 ? one : two).port(), old.resumeToken());
          assertThat(first(client, "antiphon.resumed").get("lost_records").asInt()).isZero();
          assertThat(old.awaitClose()).isEqualTo(4409);
        }
      }
      client.close();
    }

    assertThat(used("input_audio_seconds")).isCloseTo(60, within(0.1));
  }

  @Test
  void theTokensOfAResponseThatAShutdownCutsShortAreCounted() throws Exception {
    var counted = new CountDownLatch(1);
    agent =
        (_, reply) -> {
          reply.countTokens(700, 30);
          counted.countDown();
          new CountDownLatch(1).await();
        };
    try (var server = node().start();
        var client = dial(server)) {
      client.type("well?");
      client.send("response.create");
      counted.await();
      server.close();
    }

    assertThat(used("input_tokens")).isEqualTo(700);
    assertThat(used("output_tokens")).isEqualTo(30);
  }

  private double used(String field) throws SQLException {
    String sum = "SELECT total(data ->> '%s') FROM antiphon_records".formatted(field);
    try (var journal = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("journal.db"));
        var total = journal.createStatement().executeQuery(sum)) {
      return total.getDouble(1);
    }
  }

  @Test
  void aQuestionThatGotNoAnswerGetsOne() throws Exception {
    agent = (_, _) -> new CountDownLatch(1).await();
    try (var server = node().start();
        var old = dial(server)) {
      String question = old.type("well?");
      old.send("response.create");
      Eventually.until("the agent is asked", () -> !prompts.isEmpty());
      agent = (prompt, reply) -> reply.say("At last: " + prompt.userText());

      try (var client = resume(server.port(), old.resumeToken())) {
        assertThat(first(client, "antiphon.resumed").get("unanswered_item_id").asText())
            .isEqualTo(question);
        assertThat(LiveServer.words(client.awaitResponse())).isEqualTo("At last: well?");
      }
    }
  }

  @Test
  void aQuestionWhoseAnswerWasCancelledGetsNone() throws Exception {
    agent = (_, _) -> new CountDownLatch(1).await();
    try (var server = node().start();
        var old = dial(server)) {
      old.type("never mind");
      old.send("response.create");
      old.await("response.created");
      old.send("response.cancel");
      old.awaitResponse();

      try (var client = resume(server.port(), old.resumeToken())) {
        assertThat(first(client, "antiphon.resumed").get("unanswered_item_id").isNull()).isTrue();
        String next = client.type("but this");

        try (var third = resume(server.port(), old.resumeToken())) {
          assertThat(first(third, "antiphon.resumed").get("unanswered_item_id").asText())
              .isEqualTo(next);
        }
      }
    }
  }

  @Test
  void noAnswerIsOwedWhileAnotherOfTheClientsToolsIsOpen() {
    agent =
        (_, reply) -> {
          reply.callTool(new Message.ToolCall("c1", "look", "{}"));
          reply.callTool(new Message.ToolCall("c2", "look", "{}"));
        };
    try (var server = node().start();
        var old = dial(server)) {
      old.update(TEXT + ",'tools':[{'name':'look'}]");
      ask(old, "look twice");
      old.send(
          "conversation.item.create",
          "'item':{'type':'function_call_output','call_id':'c1','output':'red'}");
      old.roundTrip();

      try (var client = resume(server.port(), old.resumeToken())) {
        assertThat(first(client, "antiphon.resumed").get("unanswered_item_id").isNull()).isTrue();
      }
    }
  }

  @Test
  void aTranscriptionSessionComesBackAsOne() {
    try (var server = node().start();
        var old =
            RealtimeTestClient.connect(
                uri(server.port(), "intent=transcription"), Map.of(), "antiphon.v1");
        var client = resume(server.port(), old.resumeToken())) {
      assertThat(first(client, "session.created").get("session"))
          .isEqualTo(first(old, "session.created").get("session"));
    }
  }

  @Test
  void restoredInstructionsCountAgainstTheHeap() {
    String token;
    try (var server = node().start();
        var client = dial(server)) {
      token = client.resumeToken();
      client.update("'instructions':'" + "x".repeat(900_000) + "'");
    }
    long before = HeapShare.OF_THIS_JVM.takenBytes();
    try (var server = node().start();
        var _ = resume(server.port(), token)) {
      assertThat(HeapShare.OF_THIS_JVM.takenBytes() - before).isGreaterThan(900_000);
    }
  }

  /// A proxy passes on to another node only what was refused with 503.
  @Test
  void aBrowserTooIsTurnedAwayOverHttpByANodeWithNoRoom() throws Exception {
    try (var full = node().maxCalls(1).start();
        var other = node().start();
        var _ = dial(full);
        var elsewhere = dial(other)) {
      awaitNoRoom(full, elsewhere.resumeToken());
      String offer = "antiphon.resume." + elsewhere.resumeToken();
      var uri = uri(full.port(), "refusal=close");
      assertThat(RealtimeTestClient.refusal(uri, Map.of(), "antiphon.v1", offer).statusCode())
          .isEqualTo(503);
    }
  }

  @Test
  void theJournalTellsAnIdleCallFromOneThatRanTooLong() throws Exception {
    try (var server = node().setting("MAX_IDLE_SECONDS", "1").start();
        var client = dial(server)) {
      assertThat(client.awaitClose()).isEqualTo(1001);
    }
    try (var journal = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("journal.db"));
        var call = journal.createStatement().executeQuery("SELECT * FROM antiphon_calls")) {
      assertThat(call.getString("end_reason")).isEqualTo("idle");
    }
  }

  @Test
  void aClientsToolMayBeAnsweredAfterTheResume() {
    agent = (_, reply) -> reply.callTool(new Message.ToolCall("c1", "look", "{}"));
    try (var server = node().start();
        var old = dial(server)) {
      old.update(TEXT + ",'tools':[{'name':'look'}]");
      ask(old, "look");
      agent = (_, reply) -> reply.say("Seen.");

      try (var client = resume(server.port(), old.resumeToken())) {
        assertThat(first(client, "antiphon.resumed").at("/items/1/call_id").asText())
            .isEqualTo("c1");
        client.send(
            "conversation.item.create",
            "'item':{'type':'function_call_output','call_id':'c1','output':'red'}");
        client.send("response.create");
        client.awaitResponse();
        assertThat(prompts.getLast().messages()).endsWith(new Message.ToolResult("c1", "red"));
      }
    }
  }

  @Test
  void eachRefusalNamesItsCause() throws Exception {
    try (var server = node().start();
        var client = dial(server)) {
      String token = client.resumeToken();
      String forged = (token.startsWith("0") ? "1" : "0") + token.substring(1);
      assertThat(refusal(server, "nonsense", Map.of())).isEqualTo("400 invalid_resume_token");
      assertThat(refusal(server, forged, Map.of())).isEqualTo("404 call_not_found");
      assertThat(refusal(server, token, Map.of("Origin", "https://elsewhere.test")))
          .isEqualTo("403 origin_not_allowed");

      client.hangUp();
      server.close();
      try (var later = node().start()) {
        assertThat(refusal(later, token, Map.of())).isEqualTo("410 call_ended");
      }
    }
  }

  @Test
  void aTokenServesOnlyItsOwnKeyAndOnlyWhileThatIsListed() {
    try (var both = node().setting("API_KEYS", "key-one,key-two").start();
        var one =
            RealtimeTestClient.connect(uri(both.port(), ""), bearing("key-one"), "antiphon.v1");
        var two =
            RealtimeTestClient.connect(uri(both.port(), ""), bearing("key-two"), "antiphon.v1");
        var second = node().setting("API_KEYS", "key-two").start()) {
      String token = one.resumeToken();
      int dot = token.indexOf('.');
      String relabelled = token.substring(0, dot) + two.resumeToken().substring(dot);

      assertThat(refusal(both, token, bearing("key-two"))).isEqualTo("401 invalid_api_key");
      assertThat(refusal(both, relabelled, bearing("key-two"))).isEqualTo("404 call_not_found");
      assertThat(refusal(second, token, Map.of())).isEqualTo("401 invalid_api_key");
      one.roundTrip();
      try (var client = resume(both.port(), token)) {
        assertThat(first(client, "session.created").at("/session/id"))
            .isEqualTo(first(one, "session.created").at("/session/id"));
      }
    }
  }

  @Test
  void aCallThatReachedItsFirstLimitMeanwhileIsOver() throws Exception {
    String token;
    long expiresAt;
    try (var server = node().setting("MAX_CALL_SECONDS", "2").start();
        var client = dial(server)) {
      token = client.resumeToken();
      expiresAt = first(client, "session.created").at("/session/expires_at").asLong();
    }
    try (var server = node().start()) {
      Eventually.until("the limit passes", () -> Instant.now().getEpochSecond() >= expiresAt);
      assertThat(refusal(server, token, Map.of())).isEqualTo("410 call_ended");
    }
  }

  @Test
  void aJournalThatIsDownAsksForAnotherTryAndKeepsNoSlot() {
    var down =
        new Journal() {
          @Override
          public TakeOver.@Nullable Refused lookUp(Claim claim) {
            return null;
          }

          @Override
          public TakeOver takeOver(
              Claim claim, Consumer<StoredRecord> replay, Runnable whenTakenOver) {
            return TakeOver.Refused.UNREACHABLE;
          }
        };
    var token = new ResumeToken(new CallSecret("0".repeat(48)), Account.LOCAL);
    try (var stages = new TestCalls()) {
      var resumes = new Resumes(down, Duration.ofMinutes(5));

      assertThatExceptionOfType(Refusal.class)
          .isThrownBy(() -> resumes.resume(token, stages.calls(), CallDefaults.NONE))
          .satisfies(
              refusal -> {
                assertThat(refusal.status()).isEqualTo(503);
                assertThat(refusal.headers()).containsKey("Retry-After");
                assertThat(refusal.jsonBody()).contains("journal_unavailable");
              });
      assertThat(stages.calls().active()).isZero();
    }
  }

  @Test
  void aServiceSaysThatItCannotAnswerAnOldTurn() {
    try (var doubao = new DoubaoSimulator();
        var server =
            Antiphon.builder()
                .port(0)
                .setting("JOURNAL_URL", "jdbc:sqlite:" + folder.resolve("journal.db"))
                .setting("PIPELINE", "doubao-dialogue")
                .setting("DOUBAO_BASE_URL", doubao.baseUrl())
                .setting("DOUBAO_API_KEY", DoubaoSimulator.API_KEY)
                .start();
        var old = dial(server)) {
      old.update(TEXT);
      old.type("well?");

      try (var client = resume(server.port(), old.resumeToken())) {
        assertThat(client.awaitError().get("message").asText()).contains("before the resume");
        assertThat(ask(client, "again")).isNotEmpty();
      }
    }
  }

  @Test
  void onlyAClientThatCanUseATokenGetsOne() {
    try (var server = node().start();
        var without = node().setting("JOURNAL_URL", "none").start();
        var stock = RealtimeTestClient.connect(server.port());
        var extras = dial(server);
        var unkept = dial(without)) {
      stock.roundTrip();
      unkept.roundTrip();

      assertThat(stock.events("antiphon.resume.token")).isEmpty();
      assertThat(unkept.events("antiphon.resume.token")).isEmpty();
      assertThat(refusal(without, extras.resumeToken(), Map.of())).isEqualTo("404 call_not_found");
    }
  }
}
