package dev.antiphon.turn.internal;

import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.internal.core.Tuning;
import dev.antiphon.turn.internal.language.LocalClassifiers;
import java.util.List;

/// Runs one made-up call, so that the first real one does not wait for word lists and classes to
/// load.
public final class CoordinatorWarmUp {
  private CoordinatorWarmUp() {}

  public static void run() {
    var local =
        new CoordinatorConfig(
            LocalClassifiers.endOfTurn(),
            LocalClassifiers.interruption(),
            TurnPolicy::standard,
            Tuning.DEFAULTS,
            null);
    String words = "Book a table for six";
    try (var manager = new CoordinatedTurnManager(local, new TurnContext() {})) {
      for (long turn = 1; turn <= 2; turn++) { // The second overlaps the answer to the first.
        for (TurnEvent event :
            List.of(
                new TurnEvent.SpeechStarted(0, 0),
                new TurnEvent.SpeechStopped(16_000, 0),
                new TurnEvent.Transcript(words, true),
                new TurnEvent.FinalTranscript(turn, words),
                new TurnEvent.ResponseStarted(turn),
                new TurnEvent.PlaybackProgress(turn, "", "At what time?"))) {
          manager.send(event, turn * 10_000, _ -> {});
        }
      }
    }
  }
}
