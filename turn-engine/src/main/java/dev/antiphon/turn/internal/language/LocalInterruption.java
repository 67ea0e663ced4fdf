package dev.antiphon.turn.internal.language;

import dev.antiphon.turn.InterruptionClassifier;

final class LocalInterruption implements InterruptionClassifier {
  @Override
  public boolean isInstant() {
    return true;
  }

  @Override
  public Verdict classify(Request request) {
    if (!request.state().isStable() && PhraseRules.couldBePhrase(request.transcript())) {
      return new Verdict(Label.UNCERTAIN, 0.5, LocalClassifiers.SOURCE);
    }
    Label label =
        switch (PhraseRules.match(request.transcript())) {
          case NONE -> Label.INTERRUPT;
          case STOP, AMBIGUOUS_STOP -> Label.STOP;
          case BACKCHANNEL ->
              Words.hasQuestionMark(request.assistantText()) ? Label.INTERRUPT : Label.BACKCHANNEL;
        };
    return new Verdict(label, 0.96, LocalClassifiers.SOURCE);
  }
}
