package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulatedDialogueTest {
  private static final String START =
      """
      {"asr":{"audio_info":{"format":"speech_opus","sample_rate":16000,"channel":1},
              "extra":{"end_smooth_window_ms":500}},
       "tts":{"extra":{},"speaker":"zh_female_vv_jupiter_bigtts","audio_config":{"format":"pcm_s16le"}},
       "dialog":{"extra":{"model":"1.2.1.1","input_mod":"MODE"}}}
      """;

  @AutoClose private final DoubaoSimulator doubao = new DoubaoSimulator().anyPace();
  private RawClient client;

  @Test
  void speechInterruptsAReplyWhoseLateAudioStillArrives() {
    doubao.transcripts("first", "second");
    doubao.reply(
        said -> said.equals("first") ? Answer.of("A", 2000).heldAt(200) : Answer.of("B", 200));
    start("keep_alive");
    speak(5, 5);
    speak(Tones.SILENCE, 30);
    doubao.dialogue(0).awaitSpoken(200);
    until(352);
    speak(6, 5);
    speak(Tones.SILENCE, 30);

    until(450);
    assertThat(tones(until(359))).containsExactly(1);
    List<Frame> second = until(559);
    assertThat(second.stream().map(Frame::event).distinct())
        .containsExactly(451, 459, 550, 350, 352, 154, 351, 359, 559);
    assertThat(tones(second)).containsExactly(2);
    assertThat(doubao.dialogue(0).utterances()).extracting(Heard::tone).containsExactly(5, 6);
    assertThat(doubao.violations()).isEmpty();
  }

  @Test
  void aClientInterruptStopsAReplyInContinuousMode() {
    doubao.replySpeed(1).reply(_ -> Answer.of("A", 600_000));
    start("keep_alive");
    send(501, "{\"content\":\"hi\"}");
    until(352);
    send(515, "{}");
    until(359);
    assertThat(doubao.violations()).isEmpty();
  }

  @Test
  void anEmptyPushToTalkTurnWedgesTheSession() {
    start("push_to_talk");
    speak(Tones.SILENCE, 5);
    send(400, "{}");
    speak(5, 10);
    send(400, "{}");
    send(102, "{}");
    assertThat(until(152)).extracting(Frame::event).containsExactly(459, 152);
  }

  @Test
  void inManualModeOnlyTheTestSpeaks() {
    doubao.manual(Service.DIALOGUE);
    start("push_to_talk");
    speak(5, 10);
    send(400, "{}");
    DialogueSession session = doubao.dialogue(0);
    assertThat(session.awaitEvent("EndASR").audioMillis()).isEqualTo(200);
    session.sentenceStart(1, "Hi.").audio(7, 60);
    session.asrEnded();
    List<Frame> frames = until(459);
    assertThat(frames).extracting(Frame::event).containsExactly(350, 352, 352, 459);
    assertThat(tones(frames)).containsExactly(7);
  }

  @ParameterizedTest
  @CsvSource({
    "keep_alive, 400, EndASR needs push_to_talk",
    "text, 501, missing field content",
    "text, 2, FinishConnection is out of order"
  })
  void refusesAnEventThatDoesNotFit(String mode, int event, String error) {
    start(mode);
    send(event, "{}");
    assertThat(new String(Frame.decode(client.next()).payload(), UTF_8)).contains(error);
  }

  private void start(String mode) {
    client = new RawClient(doubao, Service.DIALOGUE);
    send(1, "{}");
    send(100, START.replace("MODE", mode));
    assertThat(until(150)).extracting(Frame::event).containsExactly(50, 150);
  }

  private void send(int event, String json) {
    client.send(
        new Frame(1, 4, true, false, 0, event, client.sessionId, json.getBytes(UTF_8)).encode());
  }

  private void speak(int tone, int packets) {
    for (int i = 0; i < packets; i++) {
      client.send(
          new Frame(2, 4, false, false, 0, 200, client.sessionId, Tones.opus(tone)).encode());
    }
  }

  private List<Frame> until(int event) {
    return client.until(Frame::decode, frame -> frame.event() == event);
  }

  private static List<Integer> tones(List<Frame> frames) {
    var pcm = new ByteArrayOutputStream();
    frames.stream()
        .filter(frame -> frame.event() == 352)
        .forEach(frame -> pcm.writeBytes(frame.payload()));
    return Tones.in(pcm.toByteArray(), 24_000);
  }
}
