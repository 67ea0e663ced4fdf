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

import java.util.regex.Pattern;

/// Judges an English text that ends on a verb, by whether that verb has the object that it needs.
final class VerbEndings {
  private static final WordList OBJECT_OPTIONAL = LISTS.get("object optional");
  private static final WordList TRANSITIVE_IN_A_REQUEST = LISTS.get("transitive in a request");
  private static final Pattern REQUEST =
      Pattern.compile(
          "\\b((want|wanted|like|trying|planning|hoping|looking|supposed|decided|tried|able) to|(can|could) you( please)?|how do i|help me)$");

  private VerbEndings() {}

  static boolean isUnfinished(Clause clause, AssistantPrompt prompt) {
    String last = clause.last();
    String governor = clause.at(clause.before(clause.size() - 1));
    if (last.matches("called|saying") && !PRONOUNS.has(governor)) {
      return FrontedObjects.question(clause).size() == 0;
    }
    if (TRANSITIVE_IN_A_REQUEST.has(last) && isRequested(clause)) {
      return !prompt.asksYesOrNo()
          && !clause.has("where", "when", "time")
          && !FrontedObjects.fillsVerb(clause);
    }
    if (isUnfinishedAction(clause) || clause.previous().matches("accidentally|mistakenly")) {
      return true;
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
            || (governor.equals("to") && clause.back(4).matches("get|got"))
            || clause.has("already")
            || FrontedObjects.question(clause).at(0).matches("when|where|why|who|who's")
            || (prompt.setsTopic() && !clause.has("to"));
    return !objectUnderstood || !isForm(last, OBJECT_OPTIONAL);
  }

  /// "I need to go" is a farewell, where "I need to speak" is half a request.
  private static boolean isRequested(Clause clause) {
    return clause.dropLast(1).matches(REQUEST)
        || (clause.back(2).equals("need") && !clause.last().matches("go|move|stay|come|start"));
  }

  /// "My doctor prescribed", as against "I want the tyre replaced".
  private static boolean followsOnlyASubject(Clause clause) {
    Clause lead = clause.dropLast(1);
    int joint = lead.lastIndex(word -> word.matches("but|because|so"));
    Clause subject = lead.from(joint + 1).withoutOpeners();
    return subject.at(0).matches("the|my|our|your|an?|some(one|body)") && !subject.hasVerb();
  }

  /// "I'm having trouble opening".
  private static boolean isUnfinishedAction(Clause clause) {
    return clause.last().endsWith("ing")
        && isForm(clause.last(), TRANSITIVE_IN_A_REQUEST)
        && clause.previous().matches("trouble|about|difficulty")
        && !clause
            .last()
            .matches("moving|going|coming|staying|travell?ing|flying|starting|hearing");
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
              "says|said|needs|wants|seems?|keeps?|kept|became|becomes?|contains?|involves?|told|wanted|includes?|requires?|covers?")
          || (isPast(last) && !isForm(last, OBJECT_OPTIONAL) && followsOnlyASubject(clause));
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
