package dev.antiphon.internal.call.stages.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.internal.call.admission.Calls;
import dev.antiphon.internal.call.stages.service.SpeechService.Ability;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.TestCaller;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/// A real relay to a service that takes typed turns, and has nothing to say to any.
class RelayPipelineTest {
  private static final CallLimits LIMITS =
      new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO);

  private final List<String> typed = new CopyOnWriteArrayList<>();
  private final SpeechService service =
      new SpeechService(
          "Mute", Set.of(Ability.CONVERSE, Ability.TEXT_TURNS), _ -> this::sayNothing, _ -> "");

  @AutoClose
  private final Calls calls =
      new Calls(LIMITS, OpusCodec.best(), service.relays(Duration.ofMinutes(1)));

  private ChunkStream sayNothing(Scope scope, ChunkStream input) {
    var output = new OutputBuffer();
    scope.fork(
        "service",
        () -> {
          for (Chunk chunk = input.next(); chunk != null; chunk = input.next()) {
            if (chunk.part() instanceof Chunk.Text turn) {
              typed.add(turn.text());
              output.append(
                  Chunk.route("reply" + typed.size(), Chunk.Role.MODEL, "", Chunk.ASSISTANT)
                      .ending());
            }
          }
        });
    return output;
  }

  @Test
  void aReplyWithNothingInItEndsTheResponse() throws Exception {
    try (var caller = new TestCaller(calls, Map.of(), TestCaller.BY_SILENCE, TestCaller.SPOKEN)) {
      caller.type("Well?");
      caller.submit(new Command.Respond(TestCaller.reply(false, List.of()), false, null, null));
      CallEvent.ResponseDone done = caller.await(CallEvent.ResponseDone.class);

      assertThat(done.outcome()).isEqualTo(CallEvent.Outcome.COMPLETED);
      assertThat(done.output()).isEmpty();
    }
  }

  @Test
  void theIdlePromptGoesToTheServiceWithTheNextAudio() throws Exception {
    var impatient = new TurnDetection.Silence(0.5, 300, 500, 1, true, true);
    try (var caller = new TestCaller(calls, Map.of(), impatient, TestCaller.SPOKEN)) {
      caller.type("Well?");
      caller.askForResponse();
      caller.await(CallEvent.IdleTimeout.class);
      caller.settle();
      caller.stayQuiet(20);

      Eventually.until("the service is prompted", () -> typed.size() == 2);
      assertThat(typed.getLast()).contains("has said nothing");
    }
  }
}
