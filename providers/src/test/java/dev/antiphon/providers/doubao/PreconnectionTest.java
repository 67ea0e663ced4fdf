package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.doubao.SpeechRun.client;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.session.AudioSource;
import dev.antiphon.providers.internal.session.RecognitionSession;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.Fault;
import dev.antiphon.providers.testing.doubao.Refusal;
import dev.antiphon.providers.testing.doubao.Service;
import dev.antiphon.providers.testing.doubao.Tones;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/// A call's recogniser connects before the caller speaks.
@Execution(ExecutionMode.CONCURRENT)
class PreconnectionTest {
  /// Longer than the gap before a spare connection.
  private static final int QUIET_MILLIS = 600;

  private final DoubaoSimulator doubao = new DoubaoSimulator();
  private final DoubaoRecognizer recognizer = new DoubaoRecognizer(client(doubao));
  private final Scope call = new Scope();

  @AfterEach
  void stop() {
    call.close();
    doubao.awaitOpenConnections(0);
    doubao.close();
    assertThat(doubao.violations()).isEmpty();
  }

  private String hear(RecognitionSession session) throws InterruptedException {
    try (Scope attempt = call.child()) {
      return session.recognize(
          "in", AudioSource.of(Tones.pcm(1, 16_000, 300)), attempt, (_, _) -> {});
    }
  }

  @Test
  void eachUtteranceFindsAConnectionOnWhichNoSessionWasStarted() throws Exception {
    RecognitionSession session = RecognitionSession.open(recognizer, call);
    for (int turn = 0; turn < 2; turn++) {
      doubao.awaitAttempts(Service.ASR, turn + 1);
      assertThat(doubao.sessions(Service.ASR)).hasSize(turn);

      assertThat(hear(session)).isEqualTo("hello there");
    }
    doubao.awaitAttempts(Service.ASR, 3);
    doubao.awaitOpenConnections(1);
    assertThat(doubao.attempts(Service.ASR)).isEqualTo(3);
  }

  @Test
  void aSpareThatTheServiceGivesUpAsTheCallerSpeaksLosesNoAudio() throws Exception {
    doubao.next(Service.ASR, Fault.refuseStart(Refusal.PACKET_TIMEOUT));
    RecognitionSession session = RecognitionSession.open(recognizer, call);
    doubao.awaitAttempts(Service.ASR, 1);
    Thread.sleep(QUIET_MILLIS); // Nothing shows when the client has seen the upgrade.

    assertThat(hear(session)).isEqualTo("hello there");

    assertThat(doubao.asr(0).audioMillis()).isEqualTo(300);
  }

  @Test
  void aSilentCallerCostsOnlyAFewConnections() throws Exception {
    doubao.always(Service.ASR, Fault.closeAtOnce());
    RecognitionSession.open(recognizer, call);
    doubao.awaitAttempts(Service.ASR, 4);
    Thread.sleep(QUIET_MILLIS);
    assertThat(doubao.attempts(Service.ASR)).isEqualTo(4);
  }

  @Test
  void anAccountOverItsQuotaGetsNoSpares() throws Exception {
    doubao.always(Service.ASR, Fault.refuseStart(Refusal.RATE_LIMIT));
    RecognitionSession session = RecognitionSession.open(recognizer, call);
    doubao.awaitAttempts(Service.ASR, 1);
    assertThatThrownBy(() -> hear(session)).isInstanceOf(DoubaoException.class);

    RecognitionSession.open(recognizer, call);

    Thread.sleep(QUIET_MILLIS);
    assertThat(doubao.attempts(Service.ASR)).isOne();
  }

  @Test
  void anAccountThatPaysForParallelStreamsGetsNoSpares() throws Exception {
    RecognitionSession.open(recognizer.withResourceId("volc.bigasr.sauc.concurrent"), call);
    Thread.sleep(QUIET_MILLIS);
    assertThat(doubao.attempts(Service.ASR)).isZero();
  }
}
