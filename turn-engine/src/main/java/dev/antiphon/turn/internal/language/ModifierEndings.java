package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.English.ADJECTIVES;
import static dev.antiphon.turn.internal.language.English.ADVERBS;
import static dev.antiphon.turn.internal.language.English.BE;
import static dev.antiphon.turn.internal.language.English.DAYS;
import static dev.antiphon.turn.internal.language.English.MODALS;
import static dev.antiphon.turn.internal.language.English.MONTHS;
import static dev.antiphon.turn.internal.language.English.PREPOSITIONS;
import static dev.antiphon.turn.internal.language.English.SUBJECTS;
import static dev.antiphon.turn.internal.language.English.isAuxiliary;
import static dev.antiphon.turn.internal.language.English.isConjunction;
import static dev.antiphon.turn.internal.language.English.isContraction;
import static dev.antiphon.turn.internal.language.English.isCopula;
import static dev.antiphon.turn.internal.language.English.isNoun;
import static dev.antiphon.turn.internal.language.English.isPast;

import java.util.regex.Pattern;

/// Judges an English text that ends on an adverb, an adjective, a quantifier or a number.
final class ModifierEndings {
  private static final Pattern NEEDS_A_UNIT = Phrasings.get("needs a unit");
  private static final Pattern NEEDS_A_NOUN =
      Pattern.compile(
          "\\b(need|have|get|order|buy|add|book|want|bought|ordered|like) (?!\\d{3})\\S+$");

  /// "I bought it two months" waits for its "ago".
  private static final Pattern NEEDS_AGO =
      Pattern.compile(
          """
          \\b(bought|ordered|placed|sent|called|started|happened|paid|booked|received|applied|arrived)\\b\
          (?!.*\\b(for|in|within|after|every|been|last)\\b).* (\\d+|a|few|couple|of|two|three|four|five|six|ten) (day|week|month|year)s?$""");

  private static final Pattern HALF_A_NAME = Phrasings.get("half a name");
  private static final Pattern ADJECTIVE_BY_FORM =
      Pattern.compile("very|really|pretty|\\w{3,}(ous|ful|ical)");
  private static final int LONGEST_PICK = 6;

  private ModifierEndings() {}

  static boolean isUnfinished(Clause clause, AssistantPrompt prompt) {
    return adverbIsUnfinished(clause, prompt)
        || determinerIsUnfinished(clause, prompt)
        || adjectiveIsUnfinished(clause, prompt)
        || numberIsUnfinished(clause, prompt);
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
      case "his" -> !BE.has(previous);
      case "next", "last" ->
          PREPOSITIONS.has(previous)
              || previous.equals("it")
              || ((isNoun(previous) || isPast(previous))
                  && FrontedObjects.question(clause).size() == 0);
      case "doctor", "professor" -> previous.matches("with|see|to|for");
      default -> last.endsWith("'s") && !prompt.asks() && isPossessor(clause);
    };
  }

  /// "My sister's", "tomorrow's"; but "at my sister's" names a place.
  private static boolean isPossessor(Clause clause) {
    return DAYS.has(clause.last().replace("'s", ""))
        || (clause.previous().matches("my|your|the|our") && !clause.back(2).matches("to|at"));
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
    // "A little slower" and "a bit late" measure a degree.
    boolean degree =
        clause.previous().equals("little")
            && last.matches("\\w+er|late|early|slow|fast|expensive|loud|warm|hot");
    boolean compares = determiner.equals("the") && clause.has("which");
    boolean picks =
        prompt.asks()
            && !prompt.asksYesOrNo()
            && clause.size() <= LONGEST_PICK
            && (determiner.equals("the")
                || prompt.text().contains(last)
                || prompt.text().contains("size"));
    return !standsAlone && !degree && !compares && !picks;
  }

  /// "On March", "three point", "a timer for ten".
  private static boolean numberIsUnfinished(Clause clause, AssistantPrompt prompt) {
    String last = clause.last();
    String previous = clause.previous();
    if (MONTHS.has(last)) {
      return previous.equals("on") || clause.back(2).equals("birth");
    }
    if (last.equals("percent")) {
      return clause.at(0).startsWith("what") && clause.size() <= 4;
    }
    if (last.equals("point")) {
      return !previous.isEmpty() && NumberWords.isNumber(previous) && !previous.equals("one");
    }
    if (!NumberWords.isNumber(last) || last.matches("one|\\d{4}")) {
      return clause.matches(NEEDS_AGO) || clause.matches(HALF_A_NAME);
    }
    return clause.matches(NEEDS_A_UNIT) || (!prompt.setsTopic() && clause.matches(NEEDS_A_NOUN));
  }
}
