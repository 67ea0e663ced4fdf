package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.English.BE;
import static dev.antiphon.turn.internal.language.English.LISTS;
import static dev.antiphon.turn.internal.language.English.QUESTION_WORDS;
import static dev.antiphon.turn.internal.language.English.REPORTING;
import static dev.antiphon.turn.internal.language.English.SUBJECTS;
import static dev.antiphon.turn.internal.language.English.isAuxiliary;
import static dev.antiphon.turn.internal.language.English.isConjunction;
import static dev.antiphon.turn.internal.language.English.isContraction;
import static dev.antiphon.turn.internal.language.English.isForm;
import static dev.antiphon.turn.internal.language.English.isNoun;
import static dev.antiphon.turn.internal.language.English.isVerb;

/// Judges an English text that ends on a pronoun: an object ends a sentence, a subject does not.
final class PronounEndings {
  private static final WordList DITRANSITIVE = LISTS.get("ditransitive");

  private PronounEndings() {}

  static boolean isUnfinished(Clause clause, AssistantPrompt prompt) {
    String last = clause.last();
    String previous = clause.previous();
    if (last.matches("me|us|him|her|them|mine|yours")) {
      return isConjunction(previous) ? last.equals("her") : lacksSecondObject(clause, prompt);
    }
    if (isAuxiliary(previous) || isContraction(previous)) {
      return isInvertedSubject(clause) && lacksPredicate(clause);
    }
    if (SUBJECTS.has(last)) {
      // "My wife and I" answers a question.
      return !previous.equals("and") || !prompt.asks() || clause.hasVerb();
    }
    if (clause.size() == 1) {
      return !prompt.asks();
    }
    if (isConjunction(previous)
        || (clause.back(2).matches("what|how")
            && previous.matches("time|much|many|long|far|often|soon"))
        || QUESTION_WORDS.has(previous)
        || previous.matches("that|then|now|since|until|maybe")) {
      return true;
    }
    return switch (last) {
      case "that" -> opensAClause(clause) || followsANoun(clause);
      case "this" -> followsANoun(clause) || previous.equals("it");
      case "you" -> previous.matches("think|thought|guess|hope|suppose|wish|want|like|said");
      default -> previous.matches("think|thought|guess|hope|suppose|wish|put|let|says|said");
    };
  }

  /// "Give me", as against "call me" and "what did you send me".
  private static boolean lacksSecondObject(Clause clause, AssistantPrompt prompt) {
    String verb = clause.previous();
    return isForm(verb, DITRANSITIVE)
        && clause.isVerbAt(clause.size() - 2)
        && !(prompt.setsTopic() && clause.size() <= 3)
        && !FrontedObjects.fillsVerb(clause.dropLast(1));
  }

  /// Whether the auxiliary before the pronoun has no subject of its own, as it has in "I did it".
  private static boolean isInvertedSubject(Clause clause) {
    String previous = clause.previous();
    String before = clause.at(clause.before(clause.size() - 2));
    if (SUBJECTS.has(clause.last())) {
      return true;
    }
    if (isContraction(previous)) {
      return clause.last().equals("that") && !previous.startsWith("wh");
    }
    if (previous.equals("do") && clause.last().matches("it|that|this")) {
      return false;
    }
    boolean mayBeMainVerb = BE.has(previous) || previous.matches("do|did|have|has|had");
    boolean hasSubject =
        before.matches("i|we|he|she|they|you|it|that|this|to")
            || isAuxiliary(before)
            || isContraction(before)
            || (isNoun(before)
                && !clause.last().equals("that")
                && FrontedObjects.question(clause).size() == 0);
    return !mayBeMainVerb || !hasSubject;
  }

  /// "Can you" and "is it" need a predicate, unless a question word or an earlier clause is one.
  private static boolean lacksPredicate(Clause clause) {
    Clause question = FrontedObjects.question(clause);
    if (question.size() == 0) {
      boolean isTag =
          clause.previous().endsWith("n't")
              && clause.dropLast(2).hasVerb()
              && !isConjunction(clause.back(2));
      return !isTag;
    }
    if (!BE.has(clause.previous()) || question.lastIndex(English::isVerb) >= 2) {
      return true;
    }
    return question.at(0).equals("why")
        ? !clause.last().equals("that")
        : clause.last().equals("there") && question.size() == 3 && !question.at(0).equals("who");
  }

  /// "I heard that", as against "I didn't say that" and "who told you that".
  private static boolean opensAClause(Clause clause) {
    String previous = clause.previous();
    return (isForm(previous, REPORTING)
            || previous.matches(
                "sure|me|him|her|them|told|worried|afraid|true|possible|likely|clear|sorry|glad|strange|normal"))
        && FrontedObjects.question(clause).size() == 0
        && !clause.has("didn't", "never", "already", "did")
        && !clause.back(2).matches("send|give|show|get|read|book|find");
  }

  /// "A hotel that", "a table this".
  private static boolean followsANoun(Clause clause) {
    String previous = clause.previous();
    boolean afterDeterminer =
        clause.back(2).matches("an?|the|my|any|that|this") || clause.back(3).matches("an?|the");
    return previous.matches("(some|any)(thing|one|where)|one")
        || (afterDeterminer
            && !clause.isVerbAt(clause.size() - 2)
            && (isNoun(previous) || isVerb(previous)));
  }
}
