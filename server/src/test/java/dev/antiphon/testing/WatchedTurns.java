package dev.antiphon.testing;

import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import dev.antiphon.turn.TurnSnapshot;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/// Real turn managers, watched for the end of a reply's playback, of which not every dialect tells.
final class WatchedTurns implements TurnManagerProvider {
  private final TurnManagerProvider real;
  private final AtomicInteger responsesEnded = new AtomicInteger();

  WatchedTurns(TurnManagerProvider real) {
    this.real = real;
  }

  int responsesEnded() {
    return responsesEnded.get();
  }

  @Override
  public String name() {
    return real.name();
  }

  @Override
  public Duration speechGap() {
    return real.speechGap();
  }

  @Override
  public TurnManager open(TurnContext context) {
    TurnManager manager = real.open(context);
    return new TurnManager() {
      @Override
      public void send(TurnEvent event, long nowMillis, Consumer<TurnDecision> decisions) {
        manager.send(event, nowMillis, decisions);
        if (event instanceof TurnEvent.ResponseEnded) {
          responsesEnded.incrementAndGet();
        }
      }

      @Override
      public long deadlineMillis() {
        return manager.deadlineMillis();
      }

      @Override
      public TurnSnapshot snapshot() {
        return manager.snapshot();
      }

      @Override
      public void close() {
        manager.close();
      }
    };
  }
}
