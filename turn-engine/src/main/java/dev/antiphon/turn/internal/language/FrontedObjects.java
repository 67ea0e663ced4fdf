package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.English.ADJECTIVES;
import static dev.antiphon.turn.internal.language.English.BE;
import static dev.antiphon.turn.internal.language.English.DETERMINERS;
import static dev.antiphon.turn.internal.language.English.LISTS;
import static dev.antiphon.turn.internal.language.English.PARTICLES;
import static dev.antiphon.turn.internal.language.English.PRONOUNS;
import static dev.antiphon.turn.internal.language.English.QUESTION_WORDS;
import static dev.antiphon.turn.internal.language.English.REPORTING;
import static dev.antiphon.turn.internal.language.English.SUBJECTS;
import static dev.antiphon.turn.internal.language.English.TRANSITIVE;
import static dev.antiphon.turn.internal.language.English.isAuxiliary;
import static dev.antiphon.turn.internal.language.English.isConjunction;
import static dev.antiphon.turn.internal.language.English.isContraction;
import static dev.antiphon.turn.internal.language.English.isForm;
import static dev.antiphon.turn.internal.language.English.isNoun;
import static dev.antiphon.turn.internal.language.English.isPair;
import static dev.antiphon.turn.internal.language.English.isPast;
import static dev.antiphon.turn.internal.language.English.isVerb;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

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

  private static final Pattern FROM_SOMEWHERE = Pattern.compile("nearest|closest|\\bgo from");

  private static final Pattern WANTS_IT_SENT =
      Pattern.compile(
          "(the \\w+|where) (i|we)('d)? (want|like|need) (it|them|this|that) \\w+ (to|at|from)$");

  private FrontedObjects() {}

  /// Whether the clause's last word, a verb, has had its object already.
  static boolean fillsVerb(Clause clause) {
    Clause question = question(clause);
    if (question.size() > 2 && question.matches(FRONTED_OBJECT) && !asksForSubject(question)) {
      return !hasOwnObject(question.dropLast(1))
          && !question.has("way")
          && !question.previous().matches("of|for|about");
    }
    boolean asksManner =
        question.at(0).equals("how") && question.back(0).matches("(look|feel|sound)\\w*");
    return asksManner || isRelative(clause, clause.size() - 1);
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
    if (clause.matches(WANTS_IT_SENT)) {
      return true;
    }
    if (preposition.equals("to") && isForm(word, INFINITIVE_VERBS)) {
      return question.size() > 3 && isNounQuestion(question) && word.matches("go|going");
    }
    if (preposition.equals("for")
        && question.at(0).startsWith("what")
        && (clause.at(head - 1).matches("this|that|these|those")
            || (BE.has(word) && question.size() > 3 && !question.has("weather", "forecast")))) {
      return true;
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
    if (question.size() < 3 || asksForSubject(question)) {
      return false;
    }
    if (question.at(0).startsWith("where")) {
      return preposition.equals("from")
          ? !question.matches(FROM_SOMEWHERE)
          : (preposition.equals("at") && PRONOUNS.has(word));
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
    return !clause.isVerbAt(head) && isStrandedAfterNoun(question);
  }

  /// "Who is the meeting with" is whole, and "who is the president of" is not.
  private static boolean isStrandedAfterNoun(Clause question) {
    String preposition = question.back(0);
    if (preposition.equals("of")) {
      return false;
    }
    boolean copular = question.at(0).endsWith("'s") || BE.has(question.at(1));
    if (!copular) {
      return hasOwnObject(question.dropLast(1))
          || (isNounQuestion(question) && !question.has("there") && BE.occursIn(question.words()));
    }
    if (question.lastIndex(ADJECTIVES::has) >= 0) {
      return preposition.equals("like");
    }
    return switch (preposition) {
      case "like", "about" -> true;
      case "for" ->
          question.has("this", "that", "these", "those") || question.at(0).startsWith("who");
      case "with", "from", "by" -> question.at(0).startsWith("who");
      default -> false;
    };
  }

  /// The clause from its last question word on, unless another clause has begun since.
  static Clause question(Clause clause) {
    int start = clause.dropLast(1).lastIndex(QUESTION_WORDS::has);
    int joint = clause.lastIndex(word -> isConjunction(word) && !word.equals("or"));
    return start < 0 || joint > start ? new Clause(List.of()) : clause.from(start);
  }

  /// "Which gate ...", as against a bare "what".
  private static boolean isNounQuestion(Clause question) {
    return question.at(0).matches("what|which")
        && !isAuxiliary(question.at(1))
        && !PRONOUNS.has(question.at(1));
  }

  /// "What happens ...", "who is going ...": the question word is the subject, and leaves no gap.
  private static boolean asksForSubject(Clause question) {
    for (int i = 1; i < question.size(); i++) {
      String word = question.at(i);
      if (PRONOUNS.has(word) || DETERMINERS.has(word) || isContraction(word) || word.equals("to")) {
        return false;
      }
      if (isNoun(word) && (isAuxiliary(question.at(i - 1)) || question.at(i - 1).endsWith("'s"))) {
        return false;
      }
      boolean mayBeNoun =
          i == 1
              && (isAuxiliary(question.at(2))
                  || SUBJECTS.has(question.at(2))
                  || question.at(2).equals("you"));
      if (isVerb(word) && !mayBeNoun) {
        return true;
      }
    }
    return false;
  }

  /// Whether a verb in the question is followed by an object.
  private static boolean hasOwnObject(Clause question) {
    return IntStream.range(2, question.size() - 1)
        .anyMatch(
            i ->
                question.isVerbAt(i)
                    && !isAuxiliary(question.at(i))
                    && !isForm(question.at(i), REPORTING)
                    && !question.at(i).matches("want|like|need|help")
                    && (DETERMINERS.has(question.at(i + 1))
                        || question.at(i + 1).matches("it|them")));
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
    boolean described =
        clause.at(head - 1).matches("an?")
            && clause
                .at(verb)
                .matches("enjoyed|liked|loved|bought|ordered|made|received|placed|booked|sent");
    return (definite || described)
        && !present
        && !isAuxiliary(clause.at(head))
        && !isConjunction(clause.at(head));
  }
}
