package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.English.BE;
import static dev.antiphon.turn.internal.language.English.HAVE;
import static dev.antiphon.turn.internal.language.English.MODALS;
import static dev.antiphon.turn.internal.language.English.PRONOUNS;
import static dev.antiphon.turn.internal.language.English.SUBJECTS;

/// Judges an English text that ends on a form of "be", "have" or "do", or on a modal.
final class AuxiliaryEndings {
  private AuxiliaryEndings() {}

  static boolean isUnfinished(Clause clause, AssistantPrompt prompt) {
    return !isNoVerb(clause, prompt)
        && !standsForAVerb(clause, prompt)
        && !endsAQuestion(clause)
        && !endsAnIndirectQuestion(clause);
  }

  /// The month of May, ten am, a trash can.
  private static boolean isNoVerb(Clause clause, AssistantPrompt prompt) {
    String previous = clause.previous();
    return switch (clause.last()) {
      case "may" -> prompt.asks() && !PRONOUNS.has(previous);
      case "am" -> !previous.isEmpty() && NumberWords.isNumber(previous);
      case "can", "will" -> previous.matches("a|the|my|trash|is");
      default -> false;
    };
  }

  /// "Yes, I do", "I tried but it didn't", "as soon as you can".
  private static boolean standsForAVerb(Clause clause, AssistantPrompt prompt) {
    String last = clause.last();
    int subject = clause.before(clause.size() - 1);
    if (!PRONOUNS.has(clause.at(subject))) {
      return false;
    }
    String before = clause.at(subject - 1);
    boolean answers =
        prompt.asksYesOrNo()
            ? clause.isShortAnswer(2)
            : clause.size() == 3 && before.matches("yes|no") && !prompt.asks() && !HAVE.has(last);
    boolean contradicts = before.matches("but|now|and") && last.endsWith("n't");
    boolean qualifies =
        before.matches("if|as|than|when|whenever")
            && MODALS.has(last)
            && (prompt.asks() || clause.dropLast(3).hasVerb())
            && !clause.back(3).matches("wonder.*|know|ask|see|check|sure|decide|me");
    return answers || contradicts || qualifies;
  }

  /// "What can you do", "how long will it be".
  private static boolean endsAQuestion(Clause clause) {
    Clause question = FrontedObjects.question(clause);
    return switch (clause.last()) {
      case "do", "have", "had" -> FrontedObjects.fillsVerb(clause);
      case "be", "been" ->
          FrontedObjects.fillsVerb(clause)
              || (question.size() > 3 && question.at(0).matches("how|where"));
      default -> false;
    };
  }

  /// "Tell me where my parcel is", "I don't know what it does".
  private static boolean endsAnIndirectQuestion(Clause clause) {
    Clause question = FrontedObjects.question(clause);
    if (question.size() < 3
        || question.size() >= clause.withoutOpeners().size()
        || question.dropLast(1).lastIndex(English::isAuxiliary) >= 0) {
      return false;
    }
    String asked = question.at(0);
    if (asked.equals("what") && question.at(1).matches("i|we|i'm|we're")) {
      return clause.last().equals("did");
    }
    if (!BE.has(clause.last())) {
      return asked.equals("what") && clause.last().matches("did|does|has");
    }
    return !asked.equals("why") && !(asked.equals("when") && SUBJECTS.has(clause.previous()));
  }
}
