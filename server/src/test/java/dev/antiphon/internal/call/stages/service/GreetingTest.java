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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Execution(ExecutionMode.CONCURRENT)
class GreetingTest {
  private static void takeTurn(TestCaller caller) throws InterruptedException {
    caller.hear(Tones.pcm(2, RATE, 200));
    caller.hear(Tones.pcm(Tones.SILENCE, RATE, 600));
  }

  private static void awaitWhole(TestCaller caller, String text) throws InterruptedException {
    caller.await(TestCaller.Audio.class);
    assertThat(caller.await(CallEvent.MessageDone.class).item().text()).isEqualTo(text);
    assertThat(caller.await(CallEvent.ResponseDone.class).outcome()).isEqualTo(Outcome.COMPLETED);
  }

  @ParameterizedTest
  @EnumSource(names = {"DIALOGUE", "DUPLEX"})
  void theServiceSpeaksItAsWrittenAndThenAnswers(Kind kind) throws Exception {
    try (var server = new DoubaoServer(kind);
        var caller = server.greeted("Welcome to line 1.", BY_SILENCE)) {
      awaitWhole(caller, "Welcome to line 1.");
      takeTurn(caller);
      awaitWhole(caller, "tone 2");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"DIALOGUE", "DUPLEX"})
  void speechInterruptsIt(Kind kind) throws Exception {
    try (var server = new DoubaoServer(kind)) {
      server.replyMillis = 30_000;
      try (var caller = server.greeted("Welcome to line 1.", BY_SILENCE)) {
        caller.await(TestCaller.Audio.class);
        server.replyMillis = 200;
        takeTurn(caller);
        assertThat(caller.await(CallEvent.ResponseDone.class).outcome())
            .isEqualTo(Outcome.INTERRUPTED);
        awaitWhole(caller, "tone 2");
      }
    }
  }

  @Test
  void itComesBeforeAPushToTalkTurn() throws Exception {
    try (var server = new DoubaoServer(Kind.DIALOGUE);
        var caller = server.greeted("Welcome to line 1.", null)) {
      awaitWhole(caller, "Welcome to line 1.");
      takeTurn(caller);
      caller.submit(new Command.CommitInput());
      caller.askForResponse();
      awaitWhole(caller, "tone 2");
    }
  }

  @Test
  void aTranslatorHasNone() throws Exception {
    try (var server = new DoubaoServer(Kind.TRANSLATE);
        var caller = server.greeted("Welcome to line 1.", BY_SILENCE)) {
      takeTurn(caller);
      awaitWhole(caller, "tone 2");
    }
  }
}
