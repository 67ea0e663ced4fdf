package dev.antiphon.internal.call.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OverloadTest {
  private static final int CALLS = 120;

  @Test
  void newCallsAreRefusedWhileTheDetectorIsBehindAndLiveOnesGoOn() throws Exception {
    var callers = new ArrayList<TestCaller>();
    try (var log = new CapturedLog("dev.antiphon.internal.call");
        var server = new TestCalls(2 * CALLS)) {
      try {
        for (int i = 0; i < CALLS; i++) {
          callers.add(new TestCaller(server, TestCaller.BY_SILENCE));
        }
        server.detectorPass = Duration.ofMillis(40);
        while (admits(server)) { // The test's time-out ends this, if nothing else does.
          for (TestCaller caller : callers) {
            caller.stayQuiet(64);
          }
        }
        assertThat(log.lines).singleElement().asString().contains("keeping up with the " + CALLS);

        server.detectorPass = Duration.ZERO;
        callers.getFirst().takeTurn();
        assertThat(callers.getFirst().await(ResponseDone.class).outcome())
            .isEqualTo(CallEvent.Outcome.COMPLETED);
        Eventually.until("calls are admitted again", () -> admits(server));
        assertThat(server.calls().active()).isEqualTo(CALLS);
      } finally {
        callers.forEach(TestCaller::close);
      }
    }
  }

  @Test
  void speechThatWaitsForTheDetectorIsNotTakenToHaveStopped() throws Exception {
    try (var server = new TestCalls();
        var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.speak(300);
      caller.await(CallEvent.SpeechStarted.class);

      server.detectorPass = Duration.ofMillis(650); // A full ring has room after four passes.
      caller.speak(300);
      server.detectorPass = Duration.ZERO;
      caller.takeTurn();

      assertThat(caller.await(CallEvent.SpeechStopped.class).audioEndMillis()).isGreaterThan(700);
    }
  }

  private static boolean admits(TestCalls server) {
    try (Call _ = server.calls().admit(Account.LOCAL, Map.of())) {
      return true;
    } catch (NoRoom _) {
      return false;
    }
  }
}
