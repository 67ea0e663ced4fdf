package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.doubao.RealtimeCall.cancel;
import static dev.antiphon.providers.doubao.RealtimeCall.packet;
import static dev.antiphon.providers.doubao.RealtimeCall.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.doubao.Answer;
import dev.antiphon.providers.testing.doubao.DialogueSession;
import dev.antiphon.providers.testing.doubao.Fault;
import dev.antiphon.providers.testing.doubao.Heard;
import dev.antiphon.providers.testing.doubao.Service;
import dev.antiphon.providers.testing.doubao.Tones;
import java.nio.file.Files;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Dialogue's text turns, the service's own turn-taking, and the shapes that a reply comes in.
class DialogueResponsesTest extends RealtimeFixture {
  private final DoubaoDialogue text = DoubaoDialogue.text(client);
  private final DoubaoDialogue continuous = DoubaoDialogue.continuous(client);

  private RealtimeCall asked() throws InterruptedException {
    doubao.manual(Service.DIALOGUE);
    RealtimeCall call = start(text).type("q", "hi");
    doubao.dialogue(0).awaitEvent("ChatTextQuery");
    return call;
  }

  @Test
  void sendsTextAsOneMessageAndDrainsItsReplyAfterTheInputEnds() throws Exception {
    doubao.reply(said -> Answer.of("Yes.", 100));
    RealtimeCall call = start(text).type("blank", " ");
    call.send(user("gone").text("No").beginning(), user("gone").failing(Chunk.Failure.INTERRUPTED));

    call.send(user("q").text("Is it ").beginning(), user("").text("open?"), user("q").ending());

    assertThat(call.finish())
        .isEqualTo("R1 <text, R1 'Yes.', R1 text>, R1 <audio, R1 #1*5, R1 audio>, R1 route>, EOF");
    assertThat(doubao.dialogue(0).eventNames()).containsOnlyOnce("ChatTextQuery");
    assertThat(doubao.dialogue(0).awaitEvent("ChatTextQuery").body().path("content").asText())
        .isEqualTo("Is it open?");
  }

  @Test
  void textModeRefusesAudio() throws Exception {
    RealtimeCall call = start(text).send(packet("in", 1));

    assertThatThrownBy(call.output::next).hasMessageContaining("no audio in text mode");
  }

  @Test
  void refusesAnOversizedTextTurnAndGoesOn() throws Exception {
    RealtimeCall call = start(text).type("big", "x".repeat(65_537)).type("q", "hi");

    assertThat(call.finish()).startsWith("big <route>invalid_input").endsWith("R1 route>, EOF");
  }

  @Test
  void severalSentencesShareOneAudioChannelAndTheTextComesOnce() throws Exception {
    RealtimeCall call = asked();
    DialogueSession session = doubao.dialogue(0);

    session.sentenceStart(1, "One.").audio(1, 40);
    session.chat(1, "One.").sentenceEnd(1).chat(1, "Two.").sentenceStart(1, "Two.").audio(2, 40);
    session.send(777, "{}").sentenceEnd(1).ttsEnded(1).chatEnded(1);

    assertThat(call.finish())
        .isEqualTo(
            "R1 <audio, R1 #1*2, R1 <text, R1 'One.', R1 'Two.', R1 #2*2, R1 audio>, R1 text>,"
                + " R1 route>, EOF");
  }

  @Test
  void theSentencesTextStandsInWhenNoChatTextComes() throws Exception {
    RealtimeCall call = asked();

    doubao
        .dialogue(0)
        .chatEnded(1)
        .sentenceStart(1, "One.")
        .send(351, "{\"text\":\"One.\"}")
        .sentenceStart(1, "")
        .send(351, "{\"text\":\"Two.\"}")
        .ttsEnded(1);

    assertThat(call.finish()).isEqualTo("R1 <text, R1 'One.Two.', R1 text>, R1 route>, EOF");
  }

  @Test
  void aNewTextTurnInterruptsOneThatWasNotYetConfirmed() throws Exception {
    RealtimeCall call = asked().type("q2", "no, this");
    DialogueSession session = doubao.dialogue(0);
    session.awaitEvent("ChatTextQuery", 1);

    session.queryConfirmed(1).chat(1, "Old.").queryConfirmed(2).chatEnded(1).ttsEnded(1);
    session.chat(2, "New.").chatEnded(2).ttsEnded(2);

    assertThat(call.finish())
        .isEqualTo(
            "R1 <route, R1 route>interrupted, R2 <text, R2 'New.', R2 text>, R2 route>, EOF");
  }

  @Test
  void anErrorEventFailsTheReplyAndKeepsTheSession() throws Exception {
    RealtimeCall call = asked();

    doubao.dialogue(0).send(599, "{\"status_code\":52000011,\"message\":\"timeout\"}");

    assertThat(call.until("52000011")).isEqualTo("R1 <route>52000011");
    call.type("q2", "again");
    doubao.dialogue(0).awaitEvent("ChatTextQuery", 1);
  }

  @Test
  void theServicesVadDividesTurnsAndOnlyItsSignalInterrupts() throws Exception {
    doubao.endOfSpeech(Duration.ofMillis(60)).transcripts("one", "two");
    doubao.reply(
        said -> said.equals("one") ? Answer.of("A.", 9000).heldAt(20) : Answer.of("B.", 20));
    RealtimeCall call = start(continuous);
    Chunk silence = user("").audio(AudioFormat.pcm(16_000), new byte[3840]);
    Chunk speech = user("").audio(AudioFormat.pcm(16_000), Tones.pcm(5, 16_000, 100));
    call.send(user("a").beginning(), speech, silence, user("a").ending()).until("R1 #1");

    call.send(user("b").beginning(), silence, user("b").ending());
    doubao.dialogue(0).awaitAudio(340);
    doubao.dialogue(0).audio(1, 20);
    assertThat(call.until("R1 #1")).as("a new route alone does not interrupt").isEqualTo("R1 #1");
    call.send(user("c").beginning(), speech, silence);

    assertThat(call.until(" route>"))
        .startsWith("R1 route>interrupted, c:rt:1 <text, c:rt:1 ='two', c:rt:1 text>, R2 <text")
        .doesNotContain("#1");
    doubao.dialogue(0).awaitEvent("ClientInterrupt");
    assertThat(doubao.dialogue(0).eventNames())
        .containsExactly("StartConnection", "StartSession", "ClientInterrupt");
  }

  @Test
  void wideBandOpusFromAnotherEncoderIsHeard() throws Exception {
    byte[] file =
        Files.readAllBytes(
            Prerequisites.root()
                .resolve("media-pipeline/src/test/resources/audio/300hz-hybrid.opus"));
    RealtimeCall call = start(DoubaoDialogue.pushToTalk(client));

    call.send(user("t").audio(AudioFormat.parse("audio/ogg"), file).beginning().ending());

    assertThat(call.finish()).contains("t ='hello there'");
    assertThat(doubao.dialogue(0).utterances()).extracting(Heard::tone).containsExactly(0);
  }

  @Test
  void stragglersOfAnUtteranceDoNotInterruptItsReply() throws Exception {
    doubao.manual(Service.DIALOGUE);
    RealtimeCall call = start(continuous);

    DialogueSession session = doubao.dialogue(0).asrInfo(1).hypothesis("hi", false).asrEnded();
    session.asrInfo(1).hypothesis("hi!", false).asrEnded().chat(1, "Yes.").chatEnded(1).ttsEnded(1);

    assertThat(call.until("route>"))
        .isEqualTo(
            "audio:rt:1 <text, audio:rt:1 ='hi', audio:rt:1 text>, R1 <text, R1 'Yes.', R1 text>,"
                + " R1 route>");
  }

  @Test
  void continuousModeTakesTextTurnsAndACancelRightBehindOne() throws Exception {
    doubao.next(Service.DIALOGUE, Fault.holdStart());
    doubao.reply(
        said -> said.equals("one") ? Answer.of("A.", 9000).heldAt(20) : Answer.of("B.", 20));
    RealtimeCall call = start(continuous).type("q1", "one").send(cancel(""));
    doubao.dialogue(0).confirmStart();

    assertThat(call.until("interrupted")).endsWith("R1 route>interrupted");
    assertThat(call.type("q2", "two").finish()).contains("R2 'B.'").endsWith("R2 route>, EOF");
  }

  @ParameterizedTest(name = "continuous: {0}")
  @ValueSource(booleans = {true, false})
  void aCancelStopsTheServiceToo(boolean listening) throws Exception {
    doubao.reply(_ -> Answer.of("A.", 9000).heldAt(20));
    RealtimeCall call = start(listening ? continuous : text).type("q", "one");
    call.until("R1 #1");

    call.send(cancel(""), cancel("")).finish();

    assertThat(doubao.dialogue(0).eventNames()).containsOnlyOnce("ClientInterrupt");
  }
}
