package dev.antiphon.bench;

import dev.antiphon.turn.TurnContext;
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
}
