package dev.antiphon.internal.cli.score;

import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.internal.language.Languages;
import dev.antiphon.turn.internal.language.PhraseRules;
import dev.antiphon.turn.internal.language.QuestionMarks;
import java.util.Locale;
import java.util.Objects;

/// Concludes from a case what the coordinator would: exact rules first, then the classifier, whose
/// answer becomes `uncertain` below a threshold.
public record Predictor(
    EndOfTurnClassifier endOfTurn,
    InterruptionClassifier interruption,
    double endOfTurnThreshold,
    double interruptionThreshold) {
  private static final String UNCERTAIN = "uncertain";

  private record Answer(String label, String source) {
    static Answer of(Enum<?> label, boolean confident, String source) {
      return new Answer(confident ? label.name().toLowerCase(Locale.ROOT) : UNCERTAIN, source);
    }
  }

  CaseResult predict(Case subject) throws InterruptedException {
    long start = System.nanoTime();
    try {
      Answer answer =
          switch (subject.task()) {
            case COMPLETENESS -> completeness(subject);
            case INTERRUPTION -> interruption(subject);
          };
      return new CaseResult(
          subject, answer.label(), answer.source(), System.nanoTime() - start, null);
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      String error = Objects.requireNonNullElse(e.getMessage(), e.toString());
      return new CaseResult(subject, UNCERTAIN, "error", System.nanoTime() - start, error);
    }
  }

  private Answer completeness(Case subject) throws Exception {
    var result =
        endOfTurn.classify(
            new EndOfTurnClassifier.Request(
                subject.transcript(), subject.history(), subject.state()));
    return Answer.of(result.status(), result.confidence() >= endOfTurnThreshold, result.source());
  }

  private Answer interruption(Case subject) throws Exception {
    String language =
        Languages.forPhrases(
            subject.state().language(),
            subject.transcript(),
            subject.history(),
            subject.assistantText());
    PhraseRules.Match match = PhraseRules.match(subject.transcript(), language);
    if (match == PhraseRules.Match.STOP
        || (match == PhraseRules.Match.AMBIGUOUS_STOP && subject.state().isStable())) {
      return new Answer("stop", "rule");
    }
    boolean asked = QuestionMarks.occurIn(subject.assistantText());
    if (match == PhraseRules.Match.BACKCHANNEL && !asked) {
      return new Answer("backchannel", "rule");
    }
    var verdict =
        interruption.classify(
            new InterruptionClassifier.Request(
                subject.transcript(), subject.assistantText(), subject.history(), subject.state()));
    return Answer.of(
        verdict.label(), verdict.confidence() >= interruptionThreshold, verdict.source());
  }
}
