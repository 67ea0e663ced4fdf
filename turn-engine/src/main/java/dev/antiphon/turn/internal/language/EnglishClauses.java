package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.English.BE;
import static dev.antiphon.turn.internal.language.English.DAYS;
import static dev.antiphon.turn.internal.language.English.LISTS;
import static dev.antiphon.turn.internal.language.English.MODALS;
import static dev.antiphon.turn.internal.language.English.PRONOUNS;
import static dev.antiphon.turn.internal.language.English.QUESTION_WORDS;
import static dev.antiphon.turn.internal.language.English.SUBJECTS;
import static dev.antiphon.turn.internal.language.English.isAuxiliary;
import static dev.antiphon.turn.internal.language.English.isContraction;
import static dev.antiphon.turn.internal.language.English.isNoun;
import static dev.antiphon.turn.internal.language.English.isPast;

import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// Judges whether an English sentence still lacks a part, though its last word could end one.
final class EnglishClauses {
  private static final WordList SUBORDINATORS = LISTS.get("subordinator");
  private static final WordList PREAMBLES = LISTS.get("preamble");
  private static final WordList LEAD_INS = LISTS.get("lead in");
  private static final WordList REQUEST_NOUNS = LISTS.get("request noun");

  private static final Pattern HALF_A_PAIR = Phrasings.get("half a pair");

  /// "What I need", "the reason I'm calling": a subject that waits for its "is".
  private static final Pattern CLEFT =
      Pattern.compile(
          "^(what|all|(the|one|another)( \\w+)? (thing|reason|problem|question)( why| that)?) (i|we)('\\w+)? (?!.*\\b(is|was|are)\\b.)");

  /// "The code you sent": its only verb describes it.
  private static final Pattern DESCRIBED_SUBJECT =
      Pattern.compile(
          "^(the|my)( (?!is|was|said|says|told|thinks|\\w+ed\\b)\\w+){1,2} (who|that|which|i|we|you|they) \\w");

  private static final Pattern HYPOTHESIS =
      Pattern.compile("\\b(then|please|what|how|where|who|let me|thanks)\\b");

  private EnglishClauses() {}

  static boolean lacksAPart(Clause whole, AssistantPrompt prompt) {
    Clause sentence = whole.withoutOpeners();
    if (sentence.size() == 0) {
      return false;
    }
    return sentence.matches(HALF_A_PAIR)
        || (!prompt.asks() && LEAD_INS.isAll(sentence.words()))
        || sentence.matches(CLEFT)
        || LastClause.lacksVerb(sentence)
        || questionLacksVerb(sentence)
        || (!prompt.asks() && (lacksMainClause(sentence) || isBarePhrase(sentence, prompt)))
        || (sentence.at(0).matches("if|although|since")
            && lacksMainClause(sentence)
            && sentence.size() > 4
            && !whole.at(0).matches("yes|yeah|sure|okay|ok"));
  }

  /// "If it rains tomorrow", "instead of the blue one".
  private static boolean lacksMainClause(Clause sentence) {
    if (PREAMBLES.begins(sentence.words())) {
      return sentence.from(PREAMBLES.lengthAt(sentence.words(), 0)).predicates() == 0
          && !sentence.matches(HYPOTHESIS);
    }
    int length = SUBORDINATORS.lengthAt(sentence.words(), 0);
    Clause rest = sentence.from(length);
    boolean question =
        sentence.at(0).equals("when")
            && (isAuxiliary(rest.at(0)) || rest.size() < 2 || rest.at(0).equals("to"));
    boolean polite =
        rest.at(0).equals("you") && rest.at(1).matches("could|can|would") && rest.size() > 3;
    if (length == 0
        || question
        || polite
        || rest.at(0).matches("more|again")
        || rest.matches(HYPOTHESIS)) {
      return false;
    }
    int coordinated =
        (int)
            IntStream.range(0, rest.size())
                .filter(
                    i ->
                        rest.at(i).equals("and")
                            && (PRONOUNS.has(rest.at(i + 1)) || isContraction(rest.at(i + 1))))
                .count();
    return rest.predicates() - coordinated < (hasOwnVerb(sentence.at(0), rest) ? 2 : 1);
  }

  /// Whether a clause follows the opening word, and not a phrase: "after lunch", "if possible".
  private static boolean hasOwnVerb(String opening, Clause rest) {
    if (!opening.matches("after|before|until|since|last|next|the|in")) {
      return !rest.at(0).matches("possible|so|not|necessary|needed|of");
    }
    if (SUBJECTS.has(rest.at(0)) || isContraction(rest.at(0)) || rest.at(0).matches("you|it")) {
      return true;
    }
    int verb = IntStream.range(0, rest.size()).filter(rest::isVerbAt).findFirst().orElse(0);
    return isNoun(rest.at(verb - 1))
        && (isAuxiliary(rest.at(verb)) || isPast(rest.at(verb)) || rest.at(verb).endsWith("s"));
  }

  /// "When does the next train", "is the shop".
  private static boolean questionLacksVerb(Clause sentence) {
    int auxiliary = sentence.lastIndex(English::isAuxiliary);
    Clause subject = sentence.from(auxiliary + 1);
    if (auxiliary < 0 || !subject.at(0).matches("the|my|your|our|their|his|an?")) {
      return false;
    }
    String word = sentence.at(auxiliary);
    if (auxiliary == 0 && BE.has(word)) {
      return subject.size() == 2;
    }
    boolean asks =
        auxiliary == 0
            ? !word.equals("do")
            : QUESTION_WORDS.has(sentence.at(0)) && auxiliary <= 2 && !sentence.at(0).equals("who");
    return asks && MODALS.has(word) && !subject.hasVerb() && !LastClause.mayEndInVerb(subject);
  }

  /// "My account number", "about the invoice": a subject or a setting that nobody asked for.
  private static boolean isBarePhrase(Clause sentence, AssistantPrompt prompt) {
    if (!prompt.setsTopic() && sentence.matches(DESCRIBED_SUBJECT)) {
      return sentence.predicates() < 2;
    }
    if (prompt.setsTopic()
        || sentence.hasVerb()
        || REQUEST_NOUNS.occursIn(sentence.words())
        || (sentence.lastIndex(word -> word.endsWith("'s")) >= 0
            && !sentence.at(0).equals("for"))) {
      return false;
    }
    String first = sentence.at(0);
    boolean subject = first.matches("the|my|our") && !LastClause.mayEndInVerb(sentence);
    boolean setting =
        (first.matches("about|for|from|on|in|at|with") || DAYS.has(first))
            && sentence.size() > 1
            && !QUESTION_WORDS.occursIn(sentence.words())
            && !sentence.has("sure", "real");
    return subject
        || setting
        || (first.equals("how") && sentence.at(1).equals("many") && sentence.size() == 3);
  }
}
