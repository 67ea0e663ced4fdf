package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.English.LISTS;
import static dev.antiphon.turn.internal.language.English.SUBJECTS;
import static dev.antiphon.turn.internal.language.English.isAuxiliary;
import static dev.antiphon.turn.internal.language.English.isContraction;

import java.util.regex.Pattern;

/// Judges whether an English sentence still lacks a part, though its last word could end one.
final class EnglishClauses {
  private static final WordList SUBORDINATORS = LISTS.get("subordinator");
  private static final WordList LEAD_INS = LISTS.get("lead in");

  private static final Pattern HYPOTHESIS =
      Pattern.compile("\\b(then|please|what|how|where|who|let me|thanks)\\b");

  private EnglishClauses() {}

  static boolean lacksAPart(Clause whole, AssistantPrompt prompt) {
    Clause sentence = whole.withoutOpeners();
    if (sentence.size() == 0) {
      return false;
    }
    return (!prompt.asks() && (LEAD_INS.isAll(sentence.words()) || lacksMainClause(sentence)))
        || (sentence.at(0).matches("if|although|since")
            && lacksMainClause(sentence)
            && sentence.size() > 4
            && !whole.at(0).matches("yes|yeah|sure|okay|ok"));
  }

  /// "If it rains tomorrow".
  private static boolean lacksMainClause(Clause sentence) {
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
    return rest.predicates() < (hasOwnVerb(sentence.at(0), rest) ? 2 : 1);
  }

  /// Whether a clause follows the opening word, and not a phrase: "after lunch", "if possible".
  private static boolean hasOwnVerb(String opening, Clause rest) {
    if (!opening.matches("after|before|until|since|last|next|the|in")) {
      return !rest.at(0).matches("possible|so|not|necessary|needed|of");
    }
    return SUBJECTS.has(rest.at(0)) || isContraction(rest.at(0)) || rest.at(0).matches("you|it");
  }
}
