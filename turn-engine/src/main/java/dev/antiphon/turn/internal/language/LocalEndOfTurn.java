package dev.antiphon.turn.internal.language;

import dev.antiphon.turn.EndOfTurnClassifier;
import java.util.List;
import java.util.Set;

final class LocalEndOfTurn implements EndOfTurnClassifier {
  private static final Set<String> DANGLING =
      Set.of("to", "and", "or", "but", "the", "a", "of", "um", "uh", "和", "把", "去");

  @Override
  public boolean isInstant() {
    return true;
  }

  @Override
  public Result classify(Request request) {
    List<String> words = Words.of(request.transcript());
    boolean dangles = !words.isEmpty() && DANGLING.contains(words.getLast());
    return new Result(
        dangles ? Status.INCOMPLETE : Status.COMPLETE, 0.9, 0, LocalClassifiers.SOURCE);
  }
}
