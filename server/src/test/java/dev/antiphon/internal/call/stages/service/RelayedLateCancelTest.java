package dev.antiphon.internal.call.stages.service;

import static dev.antiphon.testing.TestCaller.BY_SILENCE;
import static dev.antiphon.testing.TestCaller.RATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.stages.service.DoubaoServer.Kind;
import dev.antiphon.providers.testing.doubao.Tones;
import dev.antiphon.testing.TestCaller;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// LiveKit's two unnamed cancels for a barge-in may arrive after the service has begun its answer.
class RelayedLateCancelTest {
  @ParameterizedTest
  @CsvSource({
    "DIALOGUE, false, COMPLETED",
    "DUPLEX, false, COMPLETED",
    "DIALOGUE, true, CANCELLED"
  })
  void theyLeaveTheAnswerAloneThoughAButtonDoesNot(Kind kind, boolean button, Outcome outcome)
      throws Exception {
    Optional<Outcome> inTime = Optional.empty();
    for (int tries = 0; inTime.isEmpty() && tries < 50; tries++) {
      inTime = cancelAfterABargeIn(kind, button);
    }
    assertThat(inTime).contains(outcome);
  }

  /// Returns how the answer ended, or nothing if the cancels took longer than the window.
  private static Optional<Outcome> cancelAfterABargeIn(Kind kind, boolean button) throws Exception {
    try (var server = new DoubaoServer(kind)) {
      server.replyMillis = 30_000;
      try (var caller = server.greeted("Welcome to line 1.", BY_SILENCE)) {
        caller.await(TestCaller.Audio.class);
        server.replyMillis = 800;
        long began = System.nanoTime();
        caller.hear(Tones.pcm(2, RATE, 120));
        caller.hear(Tones.pcm(Tones.SILENCE, RATE, 600));
        caller.await(CallEvent.ResponseCreated.class);
        for (int i = 0; i < 2; i++) {
          caller.submit(button ? new Command.StopReply() : new Command.Cancel(null));
        }
        caller.settle();
        if (Duration.ofNanos(System.nanoTime() - began).toMillis() >= 500) {
          return Optional.empty();
        }

        Outcome outcome = caller.await(CallEvent.ResponseDone.class).outcome();
        assertThat(server.doubao.violations()).isEmpty();
        return Optional.of(outcome);
      }
    }
  }
}
