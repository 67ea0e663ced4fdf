package dev.antiphon.bench;

import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnCoordinator;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import java.util.function.Consumer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.infra.Blackhole;

/// One step of a turn manager, averaged over the events of a turn that interrupts a reply.
public class TurnEngineBenchmark extends ShortRun {
  private final TurnManager manager = TurnManagerProvider.plain().open(new TurnContext() {});
  private final TurnManager coordinator =
      TurnCoordinator.builder().build().open(new TurnContext() {});
  private long turn;

  @Benchmark
  @OperationsPerInvocation(6)
  public void step(Blackhole hole) {
    Consumer<TurnDecision> out = hole::consume;
    long now = ++turn * 10_000;
    manager.send(new TurnEvent.ResponseStarted(turn), now, out);
    manager.send(new TurnEvent.PlaybackProgress(turn, "", "It opens at nine."), now + 300, out);
    manager.send(new TurnEvent.SpeechStarted(now * 16, 96), now + 1_000, out);
    manager.send(new TurnEvent.ResponseYielded(turn), now + 1_001, out);
    manager.send(new TurnEvent.SpeechStopped(now * 16 + 32_000, 500), now + 3_000, out);
    manager.send(new TurnEvent.FinalTranscript(turn, "And on Sunday?"), now + 3_100, out);
  }

  /// With the echo check, the phrase rules and the local classifier.
  @Benchmark
  @OperationsPerInvocation(8)
  public void coordinatorStep(Blackhole hole) {
    Consumer<TurnDecision> out = hole::consume;
    long now = ++turn * 10_000;
    String words = "And what about Sunday?";
    coordinator.send(new TurnEvent.ResponseStarted(turn), now, out);
    coordinator.send(new TurnEvent.PlaybackProgress(turn, "", "It opens at nine."), now + 300, out);
    coordinator.send(new TurnEvent.SpeechStarted(now * 16, 96), now + 1_000, out);
    coordinator.send(TurnEvent.TICK, now + 1_204, out);
    coordinator.send(new TurnEvent.SpeechStopped(now * 16 + 32_000, 256), now + 3_000, out);
    coordinator.send(new TurnEvent.Transcript(words, true), now + 3_100, out);
    coordinator.send(new TurnEvent.ResponseYielded(turn), now + 3_100, out);
    coordinator.send(new TurnEvent.FinalTranscript(turn, words), now + 3_100, out);
    if (coordinator.snapshot().responseId() != 0 || coordinator.snapshot().inputId() != 0) {
      throw new IllegalStateException("The turn was not taken");
    }
  }
}
