package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.doubao.RealtimeCall.cancel;
import static dev.antiphon.providers.doubao.RealtimeCall.packet;
import static dev.antiphon.providers.doubao.RealtimeCall.tonesOf;
import static dev.antiphon.providers.doubao.RealtimeCall.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.agent.Tool;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.testing.Background;
import dev.antiphon.providers.testing.doubao.Answer;
import dev.antiphon.providers.testing.doubao.DuplexSession;
import dev.antiphon.providers.testing.doubao.Fault;
import dev.antiphon.providers.testing.doubao.Refusal;
import dev.antiphon.providers.testing.doubao.Service;
import dev.antiphon.providers.testing.doubao.Session;
import dev.antiphon.providers.testing.doubao.Tones;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// What Duplex does that Dialogue does not.
class DoubaoDuplexTest extends RealtimeFixture {
  private static final String RESULTS = "conversation.item.create";
  private final DoubaoDuplex adapter = new DoubaoDuplex(client);

  /// A call on a steered session, whose first question has been heard.
  private RealtimeCall asked(DoubaoDuplex with) throws InterruptedException {
    doubao.manual(Service.DUPLEX);
    RealtimeCall call = start(with);
    doubao.duplex(0).transcriptionStarted(1).transcriptionCompleted(1, "hello");
    call.until("text>");
    return call;
  }

  private static void answer(DuplexSession session, int turn) {
    session.textDelta(turn, "Hi.").audioStarted(turn).audio(turn, 20);
    session.audioDone(turn).textDone(turn, "Hi.").responseDone();
  }

  private static String results(Session.Event event) {
    return event
        .body()
        .path("items")
        .valueStream()
        .map(item -> item.path("call_id").asText() + "=" + item.at("/content/0/text").asText())
        .collect(Collectors.joining(" "));
  }

  @Test
  void optionsReachTheService() {
    start(
        adapter
            .withInstructions("Be brief.")
            .withVoice("zh_male_xiaotian_jupiter_bigtts")
            .withSpeed(0.25)
            .withModel("1.2.6.0")
            .withDialogId("d1"));

    assertThat(doubao.duplex(0).config().path("session").toString())
        .contains("\"id\":\"d1\"", "Be brief.", "xiaotian", "\"speed\":-50", "1.2.6.0");
    Tool tool = Tool.of("a", "", _ -> "");
    assertThatThrownBy(() -> adapter.withTools(List.of(tool, tool))).hasMessageContaining("Two");
    assertThatThrownBy(() -> adapter.withTools(List.of(Tool.of("a", "", "[", _ -> ""))))
        .hasMessageContaining("no JSON object");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          text done first      | delta done audio end        | Hi.
          text done last       | delta audio done end        | Hi.
          no deltas            | audio done end              | Hi.
          done twice           | delta done done audio end   | Hi.
          after response.done  | audio end done              | Hi.
          two runs of audio    | delta audio done audio end  | Hi.
          a stray response.done | end delta done end audio end | Hi.
          no audio             | delta done end              | Hi.
          """)
  void aResponseHasOneIdAndItsTextOnce(String story, String steps, String text) throws Exception {
    RealtimeCall call = asked(adapter);
    DuplexSession session = doubao.duplex(0);
    for (String step : steps.split(" ", -1)) {
      switch (step) {
        case "delta" -> session.textDelta(1, "H");
        case "done" -> session.textDone(1, text);
        case "end" -> session.responseDone();
        default -> {
          session.audioStarted(1).audio(1, 20);
          session.audioDone(1);
        }
      }
    }

    String trace = call.until("route>");

    assertThat(trace).doesNotContain("R2").endsWith("R1 route>");
    assertThat(trace.contains("#1")).isEqualTo(steps.contains("audio"));
    assertThat(trace.replaceAll("[^']*'([^']*)'[^']*", "$1")).isEqualTo(text);
    answer(session.transcriptionStarted(2).transcriptionCompleted(2, "again"), 2);
    assertThat(call.until("route>")).contains("R2 'Hi.'", "R2 #2").doesNotContain("R1");
  }

  @Test
  void anItemThatIsReplacedOrFailsLeavesNoTranscriptOpen() throws Exception {
    doubao.manual(Service.DUPLEX);
    RealtimeCall call = start(adapter);
    DuplexSession session = doubao.duplex(0);
    String event = "{\"type\":\"conversation.item.input_audio_transcription.";

    session.transcriptionStarted(1).hypothesis(1, "one").transcriptionStarted(2);
    session.hypothesis(2, "two").transcriptionCompleted(1, "late");
    session.sendText(event + "failed\",\"item_id\":\"item2\"}");
    session.sendText(event + "completed\",\"item_id\":\"item3\",\"transcript\":\"three\"}");

    assertThat(call.until("rt:2 text>").replace("audio:rt:", ""))
        .isEqualTo("1 <text, 1 ='one', 1 ='two', 1 text>server, 2 <text, 2 ='three', 2 text>");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cancel", "new route"})
  void tellsTheServiceOnceAndWaitsForNoAcknowledgement(String how) throws Exception {
    RealtimeCall call = asked(adapter);
    DuplexSession session = doubao.duplex(0);

    call.send(how.equals("cancel") ? cancel("") : user("next").beginning());
    assertThat(call.until("interrupted")).isEqualTo("R1 <route, R1 route>interrupted");
    call.send(cancel(""), packet("idle", 3).beginning().ending());
    answer(session, 1);

    assertThat(call.finish()).isEqualTo("EOF");
    assertThat(session.eventNames())
        .containsExactly("session.create", "response.cancel", "session.close");
  }

  @Test
  void refusesTextAndGoesOn() throws Exception {
    RealtimeCall call =
        start(adapter).send(user("q").text("hello").beginning(), user("q").ending());

    assertThat(call.finish()).isEqualTo("q <route>invalid_input, EOF");
  }

  @Test
  void keepsAnIdleSessionAliveWithoutBreakingIntoSpeech() throws Exception {
    doubao.manual(Service.DUPLEX);
    RealtimeCall call = start(adapter);
    DuplexSession session = doubao.duplex(0);
    session.awaitAudio(60);

    call.send(user("in").audio(AudioFormat.pcm(24_000), Tones.pcm(5, 24_000, 600)));
    session.awaitAudio(session.audioMillis() + 700);
    call.finish();

    byte[] filler = session.packets().getFirst();
    assertThat(filler.length)
        .as("longer than a packet that means no transmission")
        .isGreaterThan(3);
    assertThat(RealtimeCall.toneOf(filler)).isEqualTo(Tones.SILENCE);
    assertThat(
            session.packets().stream()
                .map(packet -> Arrays.equals(packet, filler) ? "-" : "S")
                .collect(Collectors.joining()))
        .matches("-+S{30}-*");
  }

  @Test
  void afterTheServiceClosesASessionTheNextInputOpensAnother() throws Exception {
    RealtimeCall call = asked(adapter);
    DuplexSession first = doubao.duplex(0).sessionClosed();
    assertThat(call.until("connection")).isEqualTo("R1 <route>connection");
    first.awaitClosed();
    assertThat(doubao.attempts(Service.DUPLEX)).isOne();

    call.send(packet("in", 2), packet("in", 3));

    assertThat(call.finish()).isEqualTo("EOF");
    assertThat(tonesOf(doubao.duplex(1).packets()))
        .filteredOn(tone -> tone != Tones.SILENCE)
        .containsExactly(2, 3);
    assertThat(doubao.duplex(1).dialogId()).isEqualTo(first.dialogId());
  }

  @Test
  void audioThatWasReadButNotSentGoesToTheNextSessionOnce() throws Exception {
    doubao.manual(Service.DUPLEX);
    doubao.next(
        Service.DUPLEX,
        Fault.manual().and(Fault.afterHearing(20, s -> ((DuplexSession) s).sessionClosed())));
    RealtimeCall call = start(adapter);
    for (int tone = 0; tone < 30; tone++) {
      call.send(packet("in", tone));
    }
    doubao.duplex(0).awaitClosed();
    call.send(packet("in", 30));

    assertThat(call.finish()).isEqualTo("EOF");
    assertThat(doubao.sessions(Service.DUPLEX).stream().flatMap(s -> tonesOf(s.packets()).stream()))
        .filteredOn(tone -> tone != Tones.SILENCE)
        .isEqualTo(IntStream.rangeClosed(0, 30).boxed().toList());
  }

  @Test
  void anErrorWakesABlockedWriter() throws Exception {
    RealtimeCall call = asked(adapter);
    var writer = Background.blocked(() -> call.speak("in", 1, 600_000));

    doubao.duplex(0).fail(Refusal.BUSY);

    assertThatThrownBy(writer::result).hasCauseInstanceOf(DoubaoException.class);
    assertThat(call.rest()).endsWith("failed 55000031");
  }

  @Test
  void aStartThatIsNeverAnsweredEndsTheTransform() throws Exception {
    doubao.always(Service.DUPLEX, Fault.holdStart());

    RealtimeCall call = start(new DoubaoDuplex(client.withTimeout(Duration.ofMillis(100))));

    assertThat(call.rest()).isEqualTo("failed timeout");
  }

  @Test
  void aQuestionMayGoUnansweredButAnAnswerMayNotStall() throws Exception {
    RealtimeCall call = asked(adapter.withStall(Duration.ofMillis(50)));
    assertThat(call.until("route>")).isEqualTo("R1 <route>");

    doubao.duplex(0).textDelta(2, "Hi");

    assertThat(call.until("route>timeout")).endsWith("R2 'Hi', R2 text>timeout, R2 route>timeout");
  }

  @Test
  void twoCallsWithTheSameCallIdsEachContinueAfterTheirTools() throws Exception {
    doubao.endOfSpeech(Duration.ofMillis(60));
    doubao.reply(
        _ ->
            Answer.calling(
                List.of(new Answer.Call("echo", "{\"a\":1}")),
                results -> Answer.of(results.getFirst(), 20)));
    DoubaoDuplex withTools = adapter.withTools(List.of(Tool.of("echo", "Echoes", json -> json)));

    for (RealtimeCall call :
        List.of(start(withTools).speak("in", 5, 80), start(withTools).speak("in", 5, 80))) {
      assertThat(call.until("route>")).contains("R1 '{\"a\":1}'").endsWith("R1 route>");
    }
  }

  @Test
  void toolsRunInOrderAndEveryResultIsJson() throws Exception {
    var order = new CopyOnWriteArrayList<String>();
    Tool tool =
        Tool.of(
            "t",
            "Test",
            json -> {
              order.add(json);
              return switch (json) {
                case "1" -> "{\"ok\":true}";
                case "2" -> "12 degrees";
                case "3" -> "x".repeat(70_000);
                default -> throw new IOException("No such city");
              };
            });
    RealtimeCall call = asked(adapter.withTools(List.of(tool)));
    DuplexSession session = doubao.duplex(0).textDelta(1, "Wait.").textDone(1, "Wait.");

    session.functionCalls(
        List.of("a", "b", "c", "d", "e"),
        Stream.of("t 1", "t 2", "t 3", "t 4", "other 5")
            .map(each -> each.split(" ", -1))
            .map(each -> new Answer.Call(each[0], each[1]))
            .toList());
    session.responseDone();

    assertThat(results(session.awaitEvent(RESULTS)))
        .isEqualTo(
            "a={\"ok\":true} b={\"result\":\"12 degrees\"}"
                + " c={\"error\":\"The result is over 65536 characters\"}"
                + " d={\"error\":\"No such city\"} e={\"error\":\"There is no tool named other\"}");
    assertThat(order).containsExactly("1", "2", "3", "4");
    answer(session, 1);
    assertThat(call.until("route>"))
        .isEqualTo(
            "R1 <text, R1 'Wait.', R1 'Hi.', R1 <audio, R1 #1, R1 text>, R1 audio>, R1 route>");
  }

  @ParameterizedTest
  @CsvSource({"33, 99, 32, tool_limit", "3, 2, 2, tool_call_id"})
  void resultsAlreadyMadeGoBeforeTheResponseFails(int calls, int distinct, int made, String code)
      throws Exception {
    RealtimeCall call = asked(adapter.withTools(List.of(Tool.of("t", "Test", _ -> "1"))));
    DuplexSession session = doubao.duplex(0);

    session.functionCalls(
        IntStream.range(0, calls).mapToObj(i -> "c" + i % distinct).toList(),
        Collections.nCopies(calls, new Answer.Call("t", "{}")));

    assertThat(call.until(code)).isEqualTo("R1 <route>" + code);
    session.awaitEvent("response.cancel");
    assertThat(session.eventNames()).containsExactly("session.create", RESULTS, "response.cancel");
    assertThat(session.awaitEvent(RESULTS).body().path("items")).hasSize(made);
    answer(session.transcriptionStarted(2).transcriptionCompleted(2, "again"), 2);
    assertThat(call.until("route>")).contains("R2 #2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cancel", "hang-up", "barge-in", "new route"})
  void audioFlowsWhileAToolBlocksAndOnlyABargeInLetsItFinish(String how) throws Exception {
    var entered = new CountDownLatch(1);
    var go = new CountDownLatch(1);
    var outcome = new CompletableFuture<String>();
    Tool slow =
        Tool.of(
            "slow",
            "Blocks",
            _ -> {
              entered.countDown();
              try {
                go.await();
                outcome.complete("finished");
              } catch (InterruptedException e) {
                outcome.complete("interrupted");
              }
              return "{}";
            });
    RealtimeCall call = asked(adapter.withTools(List.of(slow)));
    DuplexSession session = doubao.duplex(0).functionCall("c1", "slow", "{}");
    entered.await();
    session.awaitAudio(session.audioMillis() + 40);

    switch (how) {
      case "cancel" -> call.send(cancel(""));
      case "hang-up" -> call.close();
      case "new route" -> call.send(user("next").beginning());
      default -> session.transcriptionStarted(2).hypothesis(2, "wait");
    }
    boolean bargedIn = how.equals("barge-in") || how.equals("new route");
    if (bargedIn) {
      call.until("interrupted");
      go.countDown();
      session.awaitEvent(RESULTS);
    }

    assertThat(outcome.get()).isEqualTo(bargedIn ? "finished" : "interrupted");
    call.finish();
    assertThat(session.eventNames().contains(RESULTS)).isEqualTo(bargedIn);
  }

  @Test
  void afterACancelSpeechThatCannotBeTranscribedIsStillAnswered() throws Exception {
    RealtimeCall call = asked(adapter.withUsage(usage::add));
    DuplexSession session = doubao.duplex(0);
    call.send(cancel(""));
    call.until("interrupted");

    session.transcriptionStarted(2);
    session.sendText(
        "{\"type\":\"conversation.item.input_audio_transcription.failed\",\"item_id\":\"item2\"}");
    answer(session, 2);
    awaitUsage();

    assertThat(call.finish()).contains("R2 #2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "。"})
  void aTranscriptionWithNoWordsLeavesTheReplyAlone(String text) throws Exception {
    RealtimeCall call = asked(adapter.withUsage(usage::add));
    DuplexSession session = doubao.duplex(0).textDelta(1, "Hi.").audioStarted(1);

    session.transcriptionStarted(2).hypothesis(2, text).audio(1, 20);
    session.transcriptionCompleted(2, text).audio(1, 20);
    session.audioDone(1).textDone(1, "Hi.").responseDone();
    awaitUsage();

    assertThat(call.finish())
        .isEqualTo("R1 <text, R1 'Hi.', R1 <audio, R1 #1*2, R1 text>, R1 audio>, R1 route>, EOF");
  }

  @Test
  void aToolOfAnInterruptedResponseHoldsUpNoLaterOne() throws Exception {
    var entered = new CountDownLatch(1);
    var go = new CountDownLatch(1);
    Tool slow =
        Tool.of(
            "slow",
            "Blocks",
            _ -> {
              entered.countDown();
              go.await();
              return "1";
            });
    RealtimeCall call = asked(adapter.withTools(List.of(slow, Tool.of("fast", "Test", _ -> "2"))));
    DuplexSession session = doubao.duplex(0);
    session.functionCalls(
        List.of("a", "b"), List.of(new Answer.Call("slow", "{}"), new Answer.Call("fast", "{}")));
    entered.await();

    session.transcriptionStarted(2).transcriptionCompleted(2, "never mind");
    session.functionCall("c", "fast", "{}");

    assertThat(results(session.awaitEvent(RESULTS))).isEqualTo("c=2");
    go.countDown();
    assertThat(results(session.awaitEvent(RESULTS, 1)))
        .startsWith("a=1 b=")
        .contains("did not run");
    call.finish();
  }

  @Test
  void saysThatItNeedsAnApiKey() throws Exception {
    var old = DoubaoClient.ofAppId("1", "token").withBaseUrl(doubao.baseUrl());

    assertThat(start(new DoubaoDuplex(old)).rest()).isEqualTo("failed credentials");
    assertThat(doubao.attempts(Service.DUPLEX)).isZero();
  }
}
