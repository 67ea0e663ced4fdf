package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.English.LISTS;
import static dev.antiphon.turn.internal.language.English.PARTICLES;
import static dev.antiphon.turn.internal.language.English.PREPOSITIONS;
import static dev.antiphon.turn.internal.language.English.isCopula;
import static dev.antiphon.turn.internal.language.English.isForm;
import static dev.antiphon.turn.internal.language.English.isNoun;
import static dev.antiphon.turn.internal.language.English.isPair;
import static dev.antiphon.turn.internal.language.English.isPast;

import java.util.regex.Pattern;

/// Judges an English text that ends on a preposition or a particle.
final class PrepositionEndings {
  private static final WordList PHRASAL_VERBS = LISTS.get("phrasal verb");
  private static final WordList ON_VERBS = LISTS.get("on verb");
  private static final WordList IN_VERBS = LISTS.get("in verb");
  private static final WordList PATH_VERBS = LISTS.get("path verb");
  private static final int LONGEST_OBJECT = 3;

  private static final Pattern ELIDED_VERB =
      Pattern.compile(
          "(n't|not) (want|need|have|able|going) to$|(i'll|guess i|suppose i|might) have to$|^(yes|yeah|sure) .*\\b(like|want|have|need|plan) to$");
  private static final Pattern LOOKS_BACK =
      Pattern.compile(
          "\\b(never|ever|have|haven't|has|hasn't|\\w+'ve|as|like|than|said|worked|happened)\\b(?! to| an?\\b)");

  private PrepositionEndings() {}

  static boolean isUnfinished(Clause clause, AssistantPrompt prompt) {
    String last = clause.last();
    String previous = clause.previous();
    if (last.equals("to") && prompt.asksYesOrNo() && clause.matches(ELIDED_VERB)) {
      return !clause.isShortAnswer(4);
    }
    if (last.matches("before|since")) {
      return !clause.matches(LOOKS_BACK) || (last.equals("since") && previous.endsWith("ing"));
    }
    if (FrontedObjects.fillsPreposition(clause)) {
      return false;
    }
    if (!PARTICLES.has(last)) {
      return true;
    }
    if (isPair(previous, last, PHRASAL_VERBS)) {
      boolean passive = isPast(previous) && isCopula(clause.at(clause.before(clause.size() - 2)));
      return !passive
          && !clause.has("it", "won't")
          && !FrontedObjects.fillsVerb(clause.dropLast(1));
    }
    return switch (last) {
      case "on" -> !followsItsVerb(clause, ON_VERBS) && !previous.matches("still|back|is");
      case "in" ->
          !followsItsVerb(clause, IN_VERBS)
              && (!previous.equals("back") || clause.back(2).equals("was"));
      case "by" -> !previous.matches("stop|drop|come|swing|close|near|stand|pass");
      case "over" -> isNoun(previous) || previous.matches("for|costs?|just");
      case "around", "through", "across", "behind", "above", "below", "past" ->
          !isForm(previous, PATH_VERBS);
      default -> false;
    };
  }

  /// Whether the particle belongs to the nearest verb, with at most a short object between them.
  private static boolean followsItsVerb(Clause clause, WordList verbs) {
    for (int places = 1; places <= LONGEST_OBJECT + 1; places++) {
      String word = clause.back(places);
      if (isForm(word, verbs) && clause.isVerbAt(clause.size() - 1 - places)) {
        boolean mayNeedAPlace = word.matches("(stay|eat|get|leav|left|put).*");
        boolean needsNone = clause.has("can't", "won't", "it");
        return (!mayNeedAPlace || needsNone) && !clause.back(places - 1).matches("an?|some");
      }
      if (PREPOSITIONS.has(word)) {
        return false;
      }
    }
    return false;
  }
}
