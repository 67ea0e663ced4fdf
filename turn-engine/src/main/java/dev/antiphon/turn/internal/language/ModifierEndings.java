package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.English.ADJECTIVES;
import static dev.antiphon.turn.internal.language.English.ADVERBS;
import static dev.antiphon.turn.internal.language.English.MODALS;
import static dev.antiphon.turn.internal.language.English.PREPOSITIONS;
import static dev.antiphon.turn.internal.language.English.SUBJECTS;
import static dev.antiphon.turn.internal.language.English.isAuxiliary;
import static dev.antiphon.turn.internal.language.English.isConjunction;
import static dev.antiphon.turn.internal.language.English.isContraction;
import static dev.antiphon.turn.internal.language.English.isCopula;
import static dev.antiphon.turn.internal.language.English.isNoun;
import static dev.antiphon.turn.internal.language.English.isPast;

import java.util.regex.Pattern;

/// Judges an English text that ends on an adverb, an adjective or a quantifier.
final class ModifierEndings {
  private static final Pattern ADJECTIVE_BY_FORM =
      Pattern.compile("very|really|pretty|\\w{3,}(ous|ful|ical|ional|ental|able|ible)");
  private static final int LONGEST_PICK = 6;

  private ModifierEndings() {}

  static boolean isUnfinished(Clause clause, AssistantPrompt prompt) {
    return adverbIsUnfinished(clause, prompt)
        || determinerIsUnfinished(clause, prompt)
        || adjectiveIsUnfinished(clause, prompt);
  }

  private static boolean adverbIsUnfinished(Clause clause, AssistantPrompt prompt) {
    String last = clause.last();
    String previous = clause.previous();
    boolean beforeVerb =
        isAuxiliary(previous)
            || isContraction(previous)
            || SUBJECTS.has(previous)
            || isConjunction(previous)
            || previous.equals("to")
            || (previous.matches("never|just|also|still|only|always")
                && SUBJECTS.has(clause.back(2)))
            || (previous.equals("it") && isConjunction(clause.back(2)))
            || (previous.equals("not") && !clause.withoutOpeners().at(0).equals("not"))
            || (previous.equals("you") && MODALS.has(clause.back(2)));
    boolean onlyOpeners = clause.withoutOpeners().size() == 0;
    return switch (last) {
      case "so", "while", "just" -> true;
      case "well" -> onlyOpeners || isConjunction(previous);
      case "not" ->
          !(prompt.asksYesOrNo() && clause.isShortAnswer(3)) && !clause.at(0).equals("no");
      case "actually", "basically", "also" -> onlyOpeners || beforeVerb;
      case "now", "anyway" -> (onlyOpeners && !prompt.asks()) || isConjunction(previous);
      case "then" -> clause.size() == 1 || clause.has("first") || clause.at(0).equals("if");
      case "please" -> beforeVerb && !isAuxiliary(previous);
      case "too", "pretty", "once", "either", "almost" ->
          beforeVerb && !previous.matches("do|\\w+n't|am|did|i");
      case "already", "first", "recently" ->
          beforeVerb && !(isAuxiliary(previous) && prompt.asks());
      default -> ADVERBS.has(last) && beforeVerb;
    };
  }

  private static boolean determinerIsUnfinished(Clause clause, AssistantPrompt prompt) {
    String last = clause.last();
    String previous = clause.previous();
    return switch (last) {
      case "some", "any", "several" -> !prompt.asks();
      case "another" -> !prompt.setsTopic();
      case "each", "both" -> previous.matches("between|of|about");
      case "more", "less" -> isCopula(previous) || clause.has("something");
      case "his" -> !isCopula(previous);
      case "next", "last" ->
          PREPOSITIONS.has(previous)
              || previous.equals("it")
              || ((isNoun(previous) || isPast(previous))
                  && FrontedObjects.question(clause).size() == 0);
      case "point" -> !previous.isEmpty() && NumberWords.isNumber(previous);
      default -> last.endsWith("'s") && !prompt.asks() && previous.matches("my|your|the|our");
    };
  }

  /// "A cheap", "the nearest": an adjective between a determiner and a noun that has not come.
  private static boolean adjectiveIsUnfinished(Clause clause, AssistantPrompt prompt) {
    String last = clause.last();
    Clause rest = clause.dropLast(clause.previous().equals("most") ? 1 : 0);
    int start =
        rest.lastIndex(word -> !ADJECTIVES.has(word) && !ADJECTIVE_BY_FORM.matcher(word).matches());
    boolean counted =
        start >= 0 && !prompt.asks() && clause.at(start).matches("two|three|four|five|six|\\d");
    String determiner =
        counted && !last.matches("more|last|early|late") ? "some" : clause.at(start);
    if (start == clause.size() - 1
        || !determiner.matches("an?|the|my|your|our|their|some|any|another")) {
      return last.equals("new") && clause.previous().matches("to|in|from|for");
    }
    boolean standsAlone =
        (determiner.matches("any|some")
                && last.matches("more|better|good|cheaper|earlier|later|faster"))
            || (last.matches("bad|favou?rite|vegetarian|vegan|front|final|average")
                && !clause.has("what's", "what"));
    boolean compares = determiner.equals("the") && clause.has("which");
    boolean picks =
        prompt.asks()
            && !prompt.asksYesOrNo()
            && clause.size() <= LONGEST_PICK
            && (determiner.equals("the")
                || prompt.text().contains(last)
                || prompt.text().contains("size"));
    return !standsAlone && !clause.previous().equals("little") && !compares && !picks;
  }
}
