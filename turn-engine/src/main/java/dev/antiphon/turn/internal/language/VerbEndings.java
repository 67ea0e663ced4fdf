package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.English.HAVE;
import static dev.antiphon.turn.internal.language.English.LISTS;
import static dev.antiphon.turn.internal.language.English.MODALS;
import static dev.antiphon.turn.internal.language.English.OPENERS;
import static dev.antiphon.turn.internal.language.English.PREPOSITIONS;
import static dev.antiphon.turn.internal.language.English.PRONOUNS;
import static dev.antiphon.turn.internal.language.English.SUBJECTS;
import static dev.antiphon.turn.internal.language.English.TRANSITIVE;
import static dev.antiphon.turn.internal.language.English.isConjunction;
import static dev.antiphon.turn.internal.language.English.isContraction;
import static dev.antiphon.turn.internal.language.English.isCopula;
import static dev.antiphon.turn.internal.language.English.isForm;
import static dev.antiphon.turn.internal.language.English.isNoun;
import static dev.antiphon.turn.internal.language.English.isPast;

/// Judges an English text that ends on a verb, by whether that verb has the object that it needs.
final class VerbEndings {
  private static final WordList OBJECT_OPTIONAL = LISTS.get("object optional");

  private VerbEndings() {}

  static boolean isUnfinished(Clause clause, AssistantPrompt prompt) {
    String last = clause.last();
    String governor = clause.at(clause.before(clause.size() - 1));
    if (last.matches("called|saying") && !PRONOUNS.has(governor)) {
      return FrontedObjects.question(clause).size() == 0;
    }
    if (!isForm(last, TRANSITIVE)
        || !isVerbLast(clause, prompt)
        || FrontedObjects.fillsVerb(clause)) {
      return false;
    }
    if (isCopula(governor) && !last.endsWith("ing")) {
      return last.matches("told|supposed");
    }
    // "It's Tuesday, I think."
    if (last.matches("think|guess|suppose|believe|hope") && governor.equals("i")) {
      Clause lead = clause.dropLast(2).withoutOpeners();
      return lead.size() == 0 || isConjunction(lead.last());
    }
    boolean objectUnderstood =
        governor.matches("it|\\w+n't|i'll|i've|for|after|before|when|without")
            || clause.has("already")
            || FrontedObjects.question(clause).at(0).matches("when|where|why|who|who's")
            || (prompt.setsTopic() && !clause.has("to"));
    return !objectUnderstood || !isForm(last, OBJECT_OPTIONAL);
  }

  /// Whether the last word stands where only a verb can.
  static boolean isVerbLast(Clause clause, AssistantPrompt prompt) {
    String last = clause.last();
    int index = clause.before(clause.size() - 1);
    String before = clause.at(index);
    if (last.equals("like")) {
      return SUBJECTS.has(before) || (before.matches("you|.*'d|would|don't") && !clause.has("are"));
    }
    if (index < 0 || (OPENERS.has(before) && !before.matches("no|right|and|or"))) {
      return !prompt.asks() && !isPast(last) && !last.endsWith("s");
    }
    if (before.matches("it|that|this")) {
      String earlier = clause.at(index - 1);
      if (MODALS.has(earlier)) {
        return true;
      }
      return last.matches(".*s|said") && !PREPOSITIONS.has(earlier) && !isForm(earlier, TRANSITIVE);
    }
    if (isCopula(before)) {
      return last.endsWith("ing") || isPast(last);
    }
    if (last.endsWith("ing")
        && (PREPOSITIONS.has(before) || before.matches("trouble|keeps?|kept|tried|started"))) {
      return !last.matches("booking|spelling|meaning|setting|parking");
    }
    if (isNoun(before)
        || (before.matches("me|us|mine") && !clause.at(index - 1).matches("help|let"))) {
      return last.matches(
          "says|said|needs|wants|seems?|keeps?|kept|became|becomes?|contains?|involves?|told|wanted|includes?|requires?|covers?|\\w+(ates|izes|ifies|ests|ides|ables|irms)");
    }
    return SUBJECTS.has(before)
        || isContraction(before)
        || MODALS.has(before)
        || (HAVE.has(before) && isPast(last))
        || before.matches("you|to|gonna|wanna")
        || (before.equals("and") && clause.dropLast(2).hasVerb() && !last.matches("text|email|.*s"))
        || (before.equals("me") && clause.at(index - 1).matches("help|let"));
  }
}
