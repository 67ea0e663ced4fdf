package dev.antiphon.internal.call.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Tier;
import dev.antiphon.turn.TurnManagerProvider;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The simulator itself: what it models, and what it refuses.
class CallSimulatorTest {
  private final CallSimulator call = new CallSimulator();

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void theListenerHearsTheAnswerToATurn(boolean service, boolean pushToTalk) {
    call.kind = service ? CallSimulator.DIALOGUE : call.kind;
    if (pushToTalk) {
      call.options = new CallOptions(CallSimulator.FORMAT, "", null, CallSimulator.SPOKEN);
      call.clock.at(600, () -> call.submit(new Command.EndTurn()));
    }
    call.start().microphone.open();
    call.microphone.speak(500, "Good morning.");
    call.runUntil(5_000);

    String itemId = call.observed(CallEvent.MessageDone.class).getFirst().item().id();
    assertThat(call.playback.heardText(itemId)).isEqualTo("You said: Good morning.");
    assertThat(call.playback.playedMillis(itemId)).isEqualTo(1_000);
  }

  @Test
  void theCoreIsSteppedOnlyForAnInputOrAtItsDeadline() {
    call.stages.streams = _ -> true;
    call.start().microphone.open();
    call.microphone.speak(500, "Good morning.");
    call.runUntil(20_000);

    List<CallSimulator.Entry> log = call.log();
    for (int i = 1; i < log.size(); i++) {
      long deadline = log.get(i - 1).deadline();
      long earliest = log.get(i).input() instanceof Input.TimePassed ? deadline : 0;
      assertThat(log.get(i).now().millis()).isBetween(earliest, deadline);
    }
    assertThat(log.getLast().input()).isEqualTo(Input.TIME_PASSED);
  }

  @Test
  void whatARealDriverCouldNotDoIsRefused() {
    var cascade = new SimulatedCascade(call, TurnManagerProvider.plain());
    var part = new CallEvent.Part("response", 0, "item", true, false);
    cascade.start();
    call.microphone.uploadSilence(5_000);
    cascade.run(new Effect.OpenSpeech(1, "item"));
    cascade.run(new Effect.OpenSpeech(2, "item"));
    cascade.run(new Effect.Play(1, part, CallSimulator.FORMAT));

    assertThatThrownBy(() -> cascade.run(new Effect.Play(2, part, CallSimulator.FORMAT)))
        .hasMessageContaining("still being sent");
    assertThatThrownBy(() -> cascade.run(new Effect.CloseSpeech(3)))
        .hasMessageContaining("unknown or has ended");
    assertThatThrownBy(
            () -> cascade.run(new Effect.Recognize(4, Tier.PRIMARY, "item", "", 0, 1_600)))
        .hasMessageContaining("released");
  }
}
