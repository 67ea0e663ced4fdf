package dev.antiphon.internal.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent.FloorChanged;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnSnapshot.State;
import org.junit.jupiter.api.Test;

class FloorEventsTest {
  @Test
  void nobodyKeepsTheFloorAfterASwitchToPushToTalk() throws Exception {
    try (var server = new TestCalls();
        var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.speak(400);
      caller.await(FloorChanged.class, it -> it.snapshot().state() == State.LISTEN);

      AudioFormat pcm = AudioFormat.pcm(TestCaller.RATE);
      caller.submit(new Command.Configure(new CallOptions(pcm, "", null, TestCaller.SPOKEN)));
      caller.settle();

      assertThat(caller.all(FloorChanged.class).getLast().snapshot().state()).isEqualTo(State.IDLE);
    }
  }
}
