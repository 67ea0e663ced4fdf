package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.English.BE;
import static dev.antiphon.turn.internal.language.English.LISTS;
import static dev.antiphon.turn.internal.language.English.PARTICLES;
import static dev.antiphon.turn.internal.language.English.PRONOUNS;
import static dev.antiphon.turn.internal.language.English.QUESTION_WORDS;
import static dev.antiphon.turn.internal.language.English.SUBJECTS;
import static dev.antiphon.turn.internal.language.English.TRANSITIVE;
import static dev.antiphon.turn.internal.language.English.isAuxiliary;
import static dev.antiphon.turn.internal.language.English.isConjunction;
import static dev.antiphon.turn.internal.language.English.isForm;
import static dev.antiphon.turn.internal.language.English.isPair;
import static dev.antiphon.turn.internal.language.English.isPast;

import java.util.List;
import java.util.regex.Pattern;

/// Finds the object that an English clause has moved to its front, so that it can end on a verb or
/// a preposition: "what do you need", "the person I spoke to", "somewhere to stay at".
final class FrontedObjects {
  private static final WordList PREPOSITIONAL_VERBS = LISTS.get("prepositional verb");
  private static final WordList PREPOSITIONAL_ADJECTIVES = LISTS.get("prepositional adjective");
  private static final WordList INFINITIVE_VERBS = LISTS.get("infinitive verb");

  private static final Pattern FRONTED_OBJECT =
      Pattern.compile("^(what(?! time| if| about)|who|which|whatever|how (much|many|long|far))");
  private static final Pattern RELATIVE_HEAD =
      Pattern.compile(
          "all|ones?|(every|any|some|no)(thing|one|body|where)|easy|hard|difficult|ready");

  /// Verbs whose object a question may ask for, though they can do without one.
  private static final Pattern TAKES_WHAT =
      Pattern.compile(
          "do|doing|eat|cook|drink|watch|read|pack|learn|have|hear|charge|cost|open|serve");

  private FrontedObjects() {}

  /// Whether the clause's last word, a verb, has had its object already.
  static boolean fillsVerb(Clause clause) {
    Clause question = question(clause);
    if (question.size() > 2 && question.matches(FRONTED_OBJECT)) {
      return !question.has("way") && !question.previous().matches("of|for|about");
    }
    return isRelative(clause, clause.size() - 1);
  }

  /// Whether the clause's last word, a preposition, has had its object already.
  static boolean fillsPreposition(Clause clause) {
    String preposition = clause.back(0);
    int head = clause.size() - (PARTICLES.has(clause.back(1)) ? 3 : 2);
    String word = clause.at(head);
    boolean belongs =
        isPair(word, preposition, PREPOSITIONAL_VERBS)
            || isPair(clause.back(1), preposition, PREPOSITIONAL_ADJECTIVES);
    Clause question = question(clause);
    if (preposition.equals("to") && isForm(word, INFINITIVE_VERBS)) {
      return false;
    }
    boolean takesNoObject =
        clause.isVerbAt(head)
            && !isAuxiliary(word)
            && !isForm(word, TRANSITIVE)
            && !TAKES_WHAT.matcher(word).matches();
    if (isRelative(clause, head)
        && (belongs || (takesNoObject && !isPast(word)) || word.matches("spoke|talked"))) {
      return true;
    }
    if (question.size() < 3) {
      return false;
    }
    if (question.at(0).startsWith("where")) {
      return preposition.equals("from") || (preposition.equals("at") && PRONOUNS.has(word));
    }
    if (question.at(1).equals("time") || question.at(0).startsWith("how")) {
      return belongs && question.at(1).matches("long|much|many");
    }
    if (!question.matches(FRONTED_OBJECT)) {
      return false;
    }
    boolean passive = isPast(word) && question.lastIndex(w -> BE.has(w) || w.endsWith("'s")) >= 0;
    if (belongs || takesNoObject || passive || PRONOUNS.has(word) || word.equals("thinking")) {
      return !word.equals("there");
    }
    // "What's the weather like", "who is the meeting with".
    return preposition.matches(question.at(0).startsWith("who") ? "with|for|from|by" : "like");
  }

  /// The clause from its last question word on, unless another clause has begun since.
  static Clause question(Clause clause) {
    int start = clause.dropLast(1).lastIndex(QUESTION_WORDS::has);
    int joint = clause.lastIndex(word -> isConjunction(word) && !word.equals("or"));
    return start < 0 || joint > start ? new Clause(List.of()) : clause.from(start);
  }

  /// Whether the verb is in a clause that describes a noun: "all I need", "nothing to add".
  private static boolean isRelative(Clause clause, int verb) {
    int start = clause.before(verb);
    if (clause.at(start).equals("to")) {
      if (RELATIVE_HEAD.matcher(clause.at(start - 1)).matches()
          || clause.at(start - 1).equals("else")) {
        return true;
      }
      start = clause.before(start - 1);
    }
    while (isAuxiliary(clause.at(start))) {
      start = clause.before(start);
    }
    String subject = clause.at(start);
    if (!SUBJECTS.has(subject) && !subject.equals("you") && !subject.matches("(i|we|you)'\\w+")) {
      return false;
    }
    int head = start - (clause.at(start - 1).matches("that|else") ? 2 : 1);
    if (RELATIVE_HEAD.matcher(clause.at(head)).matches() || clause.at(head).matches("than|as")) {
      return !clause.at(head - 1).equals("of") && clause.dropLast(clause.size() - head).size() > 0;
    }
    boolean definite = clause.at(head - 1).equals("the") || clause.at(head - 2).equals("the");
    boolean present = clause.at(verb).matches("want|need|like|have|think|mean");
    return definite && !present && !isAuxiliary(clause.at(head)) && !isConjunction(clause.at(head));
  }
}
