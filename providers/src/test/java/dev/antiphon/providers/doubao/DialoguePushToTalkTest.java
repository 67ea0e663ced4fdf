package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.doubao.RealtimeCall.cancel;
import static dev.antiphon.providers.doubao.RealtimeCall.packet;
import static dev.antiphon.providers.doubao.RealtimeCall.tonesOf;
import static dev.antiphon.providers.doubao.RealtimeCall.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.providers.testing.doubao.DialogueSession;
import dev.antiphon.providers.testing.doubao.Fault;
import dev.antiphon.providers.testing.doubao.Refusal;
import dev.antiphon.providers.testing.doubao.Service;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DialoguePushToTalkTest extends RealtimeFixture {
  private final DoubaoDialogue adapter = DoubaoDialogue.pushToTalk(client).withUsage(usage::add);

  /// A call whose first session the test steers, with the turn `t1` open and 20 ms into it.
  private RealtimeCall pressed(DoubaoDialogue with) throws InterruptedException {
    doubao.next(Service.DIALOGUE, Fault.manual());
    RealtimeCall call = start(with).send(packet("t1", 1).beginning());
    assertThat(call.until("history #1")).isEqualTo("history <audio, history #1");
    doubao.dialogue(0).awaitAudio(20);
    return call;
  }

  private DialogueSession release(RealtimeCall call) throws InterruptedException {
    call.send(user("t1").ending()).until("history audio>");
    doubao.dialogue(0).awaitEvent("EndASR");
    return doubao.dialogue(0);
  }

  private static void answer(DialogueSession session, int turn, int millis) {
    session.chat(turn, "Hi.").chatEnded(turn).sentenceStart(turn, "Hi.").audio(turn, millis);
    session.sentenceEnd(turn).ttsEnded(turn);
  }

  /// A turn on a scripted session.
  private static void assertAnswered(RealtimeCall call, String id) throws InterruptedException {
    assertThat(call.turn(id, 5).until(" route>"))
        .contains(id + " ='hello there'")
        .contains(" said:")
        .doesNotContain("interrupted");
  }

  @Test
  void eachTurnSendsOneEndAsrAfterItsAudioOnOneSession() throws Exception {
    RealtimeCall call = start(adapter);
    assertAnswered(call, "t1");
    call.send(user("t2").beginning(), packet("t2", 6).beginning()).speak("", 6, 60);
    call.send(packet("t2", 6).ending(), user("t2").ending());

    assertThat(call.finish())
        .startsWith("history <audio, history #6*5, history audio>, t2 <text, t2 ='hello there'")
        .endsWith("R2 route>, EOF");
    DialogueSession session = doubao.dialogue(0);
    assertThat(session.events())
        .map(event -> event.name() + "@" + event.audioMillis())
        .containsExactly(
            "StartConnection@0",
            "StartSession@0",
            "EndASR@80",
            "EndASR@180",
            "FinishSession@180",
            "FinishConnection@180");
    assertThat(doubao.attempts(Service.DIALOGUE)).isOne();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          audio when idle      | audio             | audio with no turn open
          EOS when idle        | route>            | an EOS with no turn open
          a second route BOS   | <route <route     | a second BOS
          a second audio BOS   | <audio <audio     | a second BOS
          a BOS of another id  | <route <other     | a second BOS
          audio of another id  | <route other      | route other during turn t
          a second audio EOS   | <audio audio> audio>        | an EOS with no turn open
          a second route EOS   | <audio audio> route> route> | an EOS with no turn open
          audio after the EOS  | <audio route> audio         | audio with no turn open
          a change of format   | <audio pcm>       | changed from
          """)
  void refusesIllegalInput(String story, String steps, String complaint) throws Exception {
    doubao.manual(Service.DIALOGUE);
    Chunk[] chunks =
        Arrays.stream(steps.split(" ", -1))
            .map(
                step -> {
                  Chunk chunk =
                      switch (step.replaceAll("[<>]", "")) {
                        case "audio" -> packet("t", 1);
                        case "other" -> packet("other", 1);
                        case "pcm" -> user("t").audio(AudioFormat.pcm(16_000), new byte[0]);
                        default -> user("t");
                      };
                  return step.startsWith("<")
                      ? chunk.beginning()
                      : step.endsWith(">") ? chunk.ending() : chunk;
                })
            .toArray(Chunk[]::new);

    RealtimeCall call = start(adapter).send(chunks);

    assertThat(call.rest()).endsWith("failed invalid_input");
    assertThatThrownBy(call.output::next).hasMessageContaining(complaint);
  }

  @ParameterizedTest(name = "ASREnded first: {0}")
  @ValueSource(booleans = {true, false})
  void holdsEverythingUntilBothTheEosAndAsrEnded(boolean recognisedFirst) throws Exception {
    RealtimeCall call = pressed(adapter);
    DialogueSession session = doubao.dialogue(0).asrInfo(1).hypothesis("yellow", true);
    if (recognisedFirst) {
      session.hypothesis("hello", false).asrEnded();
    } else {
      release(call).hypothesis("hello", false);
    }
    answer(session, 1, 100);
    session.send(550, "{\"reply_id\":\"another\",\"content\":\"More.\"}").usage();
    awaitUsage();

    if (recognisedFirst) {
      assertThat(call.send(user("t1").ending()).until("audio>")).isEqualTo("history audio>");
    } else {
      session.asrEnded();
    }

    assertThat(call.finish())
        .isEqualTo(
            "t1 <text, t1 ='hello', t1 text>, R1 <text, R1 'Hi.', R1 text>, R1 <audio, R1 #1*5,"
                + " R1 audio>, R1 route>, EOF");
  }

  @ParameterizedTest
  @EnumSource(names = {"OPUS", "PCM"})
  void retainsExactlyTwoMinutes(AudioFormat.Encoding output) throws Exception {
    RealtimeCall call = pressed(adapter.withOutput(output));
    answer(doubao.dialogue(0).asrInfo(1).hypothesis("hello", false).asrEnded(), 1, 120_000);
    doubao.dialogue(0).usage();
    awaitUsage();

    release(call);

    assertThat(call.until("route>"))
        .startsWith("t1 <text")
        .contains(output == AudioFormat.Encoding.OPUS ? "R1 #1*6000," : "R1 #pcm*1200,")
        .endsWith("R1 audio>, R1 route>");
  }

  @ParameterizedTest
  @EnumSource(names = {"OPUS", "PCM"})
  void onePacketMoreGivesOneErrorAndTheNextTurnWorks(AudioFormat.Encoding output) throws Exception {
    RealtimeCall call = pressed(adapter.withOutput(output));
    DialogueSession session = doubao.dialogue(0);
    answer(session.asrInfo(1).hypothesis("hello", false).asrEnded(), 1, 120_020);
    session.usage();
    awaitUsage();

    call.send(user("t1").ending(), packet("t2", 2).beginning().ending());
    session.awaitEvent("EndASR", 1);
    answer(session.asrInfo(2).hypothesis("again", false).asrEnded(), 2, 20);

    assertThat(call.finish())
        .startsWith(
            "R1 <route>retention_limit, history audio>, history <audio, history #2, history audio>,"
                + " t2 <text, t2 ='again', t2 text>, R2 <text, R2 'Hi.'")
        .endsWith("R2 audio>, R2 route>, EOF");
  }

  @Test
  void aPressInterruptsBeforeItsAudioAndTheOldTurnsEndsAreIgnored() throws Exception {
    RealtimeCall call = pressed(adapter);
    DialogueSession session = release(call).asrInfo(1).hypothesis("hello", false).asrEnded();
    session.chat(1, "Long.").sentenceStart(1, "").audio(1, 20);
    call.until("R1 #1");

    call.send(packet("t2", 2).beginning().ending());
    assertThat(session.awaitEvent("ClientInterrupt").audioMillis()).isEqualTo(20);
    session.awaitEvent("EndASR", 1);
    session.asrInfo(2).hypothesis("stop", false).asrEnded().audio(1, 100);
    session.chatEnded(1).ttsEnded(1).send(559, "{}").send(359, "{}");
    answer(session, 2, 100);

    assertThat(call.finish())
        .isEqualTo(
            "R1 route>interrupted, history <audio, history #2, history audio>, t2 <text,"
                + " t2 ='stop', t2 text>, R2 <text, R2 'Hi.', R2 text>, R2 <audio, R2 #2*5,"
                + " R2 audio>, R2 route>, EOF");
    assertThat(session.eventNames()).containsOnlyOnce("ClientInterrupt");
  }

  @Test
  void aPressBeforeAsrEndedKeepsTheTranscriptAndTakesANewSession() throws Exception {
    RealtimeCall call = pressed(adapter);
    DialogueSession old = release(call).asrInfo(1).hypothesis("hello", true).usage();
    awaitUsage();

    call.send(user("t2").beginning());
    assertThat(call.until("t1 text>"))
        .isEqualTo("R1 <route, R1 route>interrupted, t1 <text, t1 ='hello', t1 text>");
    old.asrEnded();
    call.speak("t2", 2, 80).send(user("t2").ending());

    assertThat(call.finish()).contains("t2 ='hello there'").endsWith("R2 route>, EOF");
    assertThat(old.eventNames()).contains("FinishSession");
    assertThat(doubao.dialogue(1).dialogId()).isEqualTo(old.dialogId());
  }

  @Test
  void aCancelEndsAPendingResponseAndKeepsItsTranscript() throws Exception {
    RealtimeCall call = pressed(adapter);
    call.send(cancel("")); // There is nothing to cancel yet.
    DialogueSession session = release(call);

    assertThat(call.send(cancel("")).until("interrupted"))
        .isEqualTo("R1 <route, R1 route>interrupted");
    answer(session.asrInfo(1).hypothesis("hello", false).asrEnded(), 1, 100);

    assertThat(call.finish()).isEqualTo("t1 <text, t1 ='hello', t1 text>, EOF");
    assertThat(session.eventNames()).containsOnlyOnce("ClientInterrupt");
  }

  @Test
  void aWithdrawnTurnIsNeverAnsweredAndItsErrorStaysOffTheHistory() throws Exception {
    RealtimeCall call = pressed(adapter);

    call.send(user("t1").failing(Chunk.Failure.INTERRUPTED));

    assertThat(call.until(">")).isEqualTo("history audio>");
    assertAnswered(call, "t2");
    assertThat(call.responseId(1)).isEqualTo(call.last().streamId());
    assertThat(doubao.dialogue(0).eventNames()).doesNotContain("EndASR");
    assertThat(tonesOf(doubao.dialogue(1).packets())).containsOnly(5);
  }

  @Test
  void aTurnWithNoSpeechEndsLocallyAndTheSessionIsReplaced() throws Exception {
    RealtimeCall call = start(adapter);

    call.send(user("t1").audio(AudioFormat.pcm(16_000), new byte[3200]).beginning().ending());

    assertThat(call.until("route>")).endsWith("t1 <text, t1 text>, R1 <route>");
    assertAnswered(call, "t2");
    assertThat(doubao.attempts(Service.DIALOGUE)).isEqualTo(2);
  }

  @ParameterizedTest(name = "the caller ends the lost turn: {0}")
  @ValueSource(booleans = {true, false})
  void losingTheSessionVoidsTheTurnAndSwallowsItsRest(boolean ended) throws Exception {
    RealtimeCall call = pressed(adapter);
    doubao.dialogue(0).asrInfo(1).hypothesis("hello", true).chat(1, "Early.").fail(Refusal.BUSY);

    assertThat(call.until("route>55000031"))
        .isEqualTo("history audio>55000031, R1 <route>55000031");
    call.speak("t1", 1, 100);
    if (ended) {
      call.send(user("t1").ending());
    }

    assertAnswered(call, "t2");
    assertThat(call.chunks)
        .noneMatch(c -> c.streamId().equals("t1") && c.part() instanceof Chunk.Text);
    assertThat(tonesOf(doubao.dialogue(1).packets())).containsExactly(5, 5, 5, 5);
    assertThat(doubao.dialogue(1).eventNames()).containsOnlyOnce("EndASR");
  }

  @Test
  void losingTheSessionAfterTheCommitDoesNotEndTheTranscriptAgain() throws Exception {
    RealtimeCall call = pressed(adapter);
    DialogueSession session = release(call).hypothesis("hello", false).asrEnded();
    session.chat(1, "Hi.").chatEnded(1).sentenceStart(1, "").audio(1, 20);
    call.until("R1 #1");

    session.send(599, "{\"status_code\":\"52000011\",\"message\":\"timeout\"}");

    assertThat(call.until("route>52000011")).isEqualTo("R1 audio>52000011, R1 route>52000011");
    assertAnswered(call, "t2");
  }

  @Test
  void corruptAudioFailsItsTurnOnly() throws Exception {
    RealtimeCall call = start(adapter);

    call.send(
        user("t1").audio(AudioFormat.parse("audio/ogg"), new byte[99]).beginning(),
        user("t1").ending());

    assertThat(call.until("route>invalid_audio")).endsWith("R1 <route>invalid_audio");
    assertAnswered(call, "t2");
  }

  @Test
  void aRecognitionThatNeverEndsCountsAsALostSession() throws Exception {
    RealtimeCall call = pressed(adapter.withStall(Duration.ofMillis(50)));

    call.send(user("t1").ending(), cancel(""));

    assertThat(doubao.dialogue(1).isOpen()).isTrue();
    assertThat(call.finish()).isEqualTo("history audio>, R1 <route, R1 route>interrupted, EOF");
  }

  @Test
  void theEndOfTheInputDropsATurnThatWasNotSubmitted() throws Exception {
    RealtimeCall call = pressed(adapter);

    assertThat(call.finish()).isEqualTo("history audio>, EOF");
    assertThat(doubao.dialogue(0).eventNames()).doesNotContain("EndASR").contains("FinishSession");
  }

  @Test
  void takesATextTurnBetweenSpokenOnesButNotDuringOne() throws Exception {
    RealtimeCall call = start(adapter);
    call.send(user("q").beginning(), user("q").text("typed").ending(), user("q").ending());
    assertThat(call.until(" route>")).contains("typed").doesNotContain("interrupted");

    call.send(packet("t", 5).beginning()).speak("t", 5, 60);
    call.type("during", "ignored").send(user("t").text("").ending(), user("t").ending());

    assertThat(call.finish())
        .contains("during <route>invalid_input", "t ='hello there'")
        .endsWith("R2 route>, EOF");
    assertThat(doubao.dialogue(0).eventNames()).containsOnlyOnce("ChatTextQuery", "EndASR");
  }
}
