package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.doubao.RealtimeCall.packet;
import static dev.antiphon.providers.doubao.RealtimeCall.tonesOf;
import static dev.antiphon.providers.doubao.RealtimeCall.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.testing.Background;
import dev.antiphon.providers.testing.doubao.DialogueSession;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.Fault;
import dev.antiphon.providers.testing.doubao.Refusal;
import dev.antiphon.providers.testing.doubao.Service;
import dev.antiphon.providers.testing.doubao.Session;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// How Dialogue opens, replaces and ends its sessions.
class DialogueSessionsTest extends RealtimeFixture {
  private static final Service DIALOGUE = Service.DIALOGUE;
  private final DoubaoDialogue text = DoubaoDialogue.text(client);

  @Test
  void optionsReachTheServiceAndLeaveTheOriginalAlone() throws Exception {
    DoubaoDialogue plain = DoubaoDialogue.continuous(client);
    DoubaoDialogue tuned =
        plain
            .withInstructions("Be \"brief\".")
            .withVoice("en_male_tim_uranus_bigtts")
            .withVoice("alloy")
            .withSpeed(1.2)
            .withDialogId("d1");
    start(tuned);
    JsonNode config = doubao.dialogue(0).config();
    start(plain.withModel("2.2.0.0").withVoice("S_clone").withInstructions("A pirate."));
    JsonNode rolePlay = doubao.dialogue(1).config();

    assertThat(config.at("/dialog/system_role").asText()).isEqualTo("Be \"brief\".");
    assertThat(config.at("/tts/speaker").asText()).isEqualTo("en_male_tim_uranus_bigtts");
    assertThat(config.at("/tts/audio_config/speech_rate").asInt()).isEqualTo(20);
    assertThat(config.at("/dialog/dialog_id").asText()).isEqualTo("d1");
    assertThat(config.at("/dialog/extra/input_mod").asText()).isEqualTo("keep_alive");
    assertThat(rolePlay.at("/dialog/character_manifest").asText()).isEqualTo("A pirate.");
    assertThat(rolePlay.at("/dialog/dialog_id").isMissingNode()).isTrue();
    assertThat(doubao.attempts(DIALOGUE)).as("constructing opens nothing").isEqualTo(2);
    assertThatThrownBy(() -> plain.withOutput(AudioFormat.Encoding.MP3))
        .hasMessageContaining("OPUS or PCM");
  }

  @Test
  void takesAnAppIdAndCompressedFrames() throws Exception {
    doubao.next(DIALOGUE, Fault.gzip());
    DoubaoClient old =
        DoubaoClient.ofAppId(DoubaoSimulator.APP_ID, DoubaoSimulator.ACCESS_KEY)
            .withBaseUrl(doubao.baseUrl());

    assertThat(start(DoubaoDialogue.text(old)).type("q", "hi").finish()).endsWith("R1 route>, EOF");
  }

  @Test
  void aRefusedModelEndsTheTransformAndIsNamed() {
    try (var strict = new DoubaoSimulator();
        var call =
            new RealtimeCall(DoubaoDialogue.text(RealtimeCall.clientOf(strict)).withModel("9.9"))) {
      assertThatThrownBy(call.output::next)
          .isInstanceOfSatisfying(
              DoubaoException.class,
              e -> assertThat(e.kind()).isEqualTo(DoubaoException.Kind.MODEL));
      assertThat(strict.attempts(DIALOGUE)).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"configured", ""})
  void everyOtherFailureIsRetriedWithTheSameDialogId(String dialogId) throws Exception {
    doubao.next(
        DIALOGUE,
        Fault.closeAtOnce(),
        Fault.refuseStart(new Refusal(400, 45000002, "something permanent")),
        Fault.none(),
        Fault.refuseUpgrade(Refusal.BAD_KEY));
    var reconnects = new ReconnectCounter();
    RealtimeCall call = start(reconnects.watch(text.withDialogId(dialogId)));
    call.type("q1", "one").until("route>");

    doubao.dialogue(0).send(152, "{}");
    DialogueSession next = doubao.dialogue(1);

    assertThat(call.type("q2", "two").finish()).endsWith("R2 route>, EOF");
    assertThat(next.dialogId()).isEqualTo(doubao.dialogue(0).dialogId()).startsWith(dialogId);
    assertThat(doubao.attempts(DIALOGUE)).isEqualTo(5);
    assertThat(reconnects.count()).isEqualTo(4);
  }

  /// Without the reset, the waits of these twenty losses would add up to more than half a minute.
  @Test
  void aSessionThatOpensResetsTheBackOff() throws Exception {
    doubao.always(DIALOGUE, Fault.onStart(session -> session.fail(Refusal.BUSY)));
    start(text);

    doubao.awaitAttempts(DIALOGUE, 20);

    assertThat(doubao.dialogue(18).dialogId()).isEqualTo(doubao.dialogue(0).dialogId());
  }

  @Test
  void aHundredCallsBackOffAndHangingUpStopsThem() throws Exception {
    doubao.always(DIALOGUE, Fault.closeAtOnce());
    long began = System.nanoTime();
    var calls = Stream.generate(() -> start(text)).limit(100).toList();

    doubao.awaitAttempts(DIALOGUE, 401);
    calls.forEach(RealtimeCall::close);

    assertThat(Duration.ofNanos(doubao.attemptNanos(DIALOGUE).get(400) - began))
        .as("the shortest time to a fifth attempt")
        .isGreaterThan(Duration.ofMillis(50 + 100 + 200 + 400));
    doubao.awaitOpenConnections(0);
  }

  @Test
  void aStartThatIsNeverAnsweredTimesOutAndIsRetried() {
    doubao.always(DIALOGUE, Fault.holdStart());
    start(DoubaoDialogue.text(client.withTimeout(Duration.ofMillis(200))));

    doubao.awaitAttempts(DIALOGUE, 2);

    assertThat(doubao.sessions(DIALOGUE).stream().filter(Session::isFinished)).isEmpty();
  }

  @Test
  void unreadAudioWaitsForTheReplacementAndNoneIsReplayed() throws Exception {
    doubao.next(DIALOGUE, Fault.manual(), Fault.holdStart().and(Fault.manual()));
    RealtimeCall call = start(DoubaoDialogue.continuous(client)).speak("in", 1, 60);
    doubao.dialogue(0).awaitAudio(60);
    doubao.dialogue(0).kill();
    DialogueSession next = doubao.dialogue(1);

    call.send(packet("in", 2), packet("in", 3));
    assertThatThrownBy(
            () -> {
              for (int i = 0; i < 1024 + 100; i++) {
                call.input.write(user("in"), Duration.ofMillis(200));
              }
            })
        .as("the input backs up")
        .hasMessageContaining("stopped reading");
    next.confirmStart();

    assertThat(call.finish()).isEqualTo("EOF");
    assertThat(tonesOf(next.packets())).containsExactly(2, 3);
  }

  @Test
  void textWhoseSessionFailedIsNotSentAgain() throws Exception {
    doubao.next(DIALOGUE, Fault.onEvent("ChatTextQuery", Session::kill));
    RealtimeCall call = start(text);

    assertThat(call.type("q1", "lost").until("connection")).isEqualTo("R1 <route>connection");
    assertThat(call.type("q2", "kept").finish()).endsWith("R2 route>, EOF");

    assertThat(doubao.dialogue(1).eventNames()).containsOnlyOnce("ChatTextQuery");
    assertThat(doubao.dialogue(1).awaitEvent("ChatTextQuery").body().toString()).contains("kept");
  }

  @Test
  void theEndOfTheInputStopsTheRetries() throws Exception {
    doubao.always(DIALOGUE, Fault.refuseUpgrade(Refusal.BUSY));
    RealtimeCall idle = start(text);
    RealtimeCall asking = start(text).type("q", "never sent");
    doubao.awaitAttempts(DIALOGUE, 3);

    // If the attempts took two seconds, a notice of the outage comes first.
    String notice = "(antiphon.session <route>http_503, )?";
    assertThat(idle.finish()).matches(notice + "EOF");
    assertThat(asking.finish()).matches(notice + "failed http_503");
    idle.awaitThreads();
    asking.awaitThreads();
  }

  @Test
  void aLossWhileTheLastReplyDrainsIsAFailureAndNotAnEnd() throws Exception {
    doubao.manual(DIALOGUE);
    var scope = new Scope();
    ChunkStream output = text.transform(scope, ChunkStream.of(user("q").text("hi").ending()));
    doubao.dialogue(0).awaitEvent("ChatTextQuery");

    doubao.dialogue(0).closeNormally();

    assertThat(output.next().failure().code()).isEqualTo("connection");
    assertThatThrownBy(output::next).isInstanceOf(DoubaoException.class);
    assertThat(scope.awaitEnd(Background.PATIENCE)).isTrue();
  }

  @Test
  void usageDoesNotKeepAStalledReplyAlive() throws Exception {
    doubao.manual(DIALOGUE);
    RealtimeCall call = start(DoubaoDialogue.continuous(client).withStall(Duration.ofMillis(200)));
    DialogueSession session = doubao.dialogue(0).asrInfo(1).hypothesis("hello", false).asrEnded();

    long deadline = Background.deadline();
    while (session.isOpen() && System.nanoTime() - deadline < 0) {
      session.usage();
      Thread.sleep(5);
    }

    assertThat(session.isOpen()).isFalse();
    assertThat(call.until("timeout")).endsWith("text>, R1 <route>timeout");
    assertThat(doubao.dialogue(1).isOpen()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "false, ClientError:InvalidSpeaker, SPEAKER",
    "true, ClientError:InvalidSpeaker, SPEAKER",
    "false, requested resource not granted, RESOURCE"
  })
  void aSettingThatIsRefusedAfterTheStartIsFinalToo(
      boolean asEvent, String report, DoubaoException.Kind kind) throws Exception {
    doubao.manual(DIALOGUE);
    RealtimeCall call = start(text).type("q", "hi");
    DialogueSession session = doubao.dialogue(0);
    session.awaitEvent("ChatTextQuery");

    if (asEvent) {
      session.send(599, "{\"status_code\":55000001,\"message\":\"" + report + "\"}");
    } else {
      session.fail(new Refusal(500, 55000001, report));
    }

    call.until("route>55000001");
    assertThat(call.finish()).isEqualTo("failed 55000001");
    assertThatThrownBy(call.output::next)
        .isInstanceOfSatisfying(DoubaoException.class, e -> assertThat(e.kind()).isEqualTo(kind));
    assertThat(doubao.attempts(DIALOGUE)).isOne();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          You are Mia, a receptionist.                | Mia
          Be brief. Your name is Jean-Luc. Be kind.   | Jean-Luc
          You're a helpful assistant named Ada Byron. | Ada Byron
          你是一名客服，你叫小美。                    | 小美
          你是豆腐，主播的搭档。                      | 豆腐
          You are Acme's receptionist.                | Assistant
          You are a guide to a town called Bath.      | Assistant
          You are Acme office support.                | Assistant
          如果用户问你叫什么名字，就说不知道。        | 助手
          最后问：你是否满意。                        | 助手
          如果用户问你是谁呀，你叫小美。              | 小美
          如果用户问你是哪位，请保密。                | 助手
          你是一个助理。                              | 助手
          """)
  void callsItselfWhatTheInstructionsDo(String instructions, String name) {
    start(text.withInstructions(instructions));

    assertThat(doubao.dialogue(0).config().at("/dialog/bot_name").asText()).isEqualTo(name);
  }
}
