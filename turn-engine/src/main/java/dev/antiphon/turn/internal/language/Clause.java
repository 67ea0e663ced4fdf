package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.English.ADJECTIVES;
import static dev.antiphon.turn.internal.language.English.ADVERBS;
import static dev.antiphon.turn.internal.language.English.DETERMINERS;
import static dev.antiphon.turn.internal.language.English.LISTS;
import static dev.antiphon.turn.internal.language.English.OPENERS;
import static dev.antiphon.turn.internal.language.English.PREPOSITIONS;
import static dev.antiphon.turn.internal.language.English.PRONOUNS;
import static dev.antiphon.turn.internal.language.English.isAuxiliary;
import static dev.antiphon.turn.internal.language.English.isBaseForm;
import static dev.antiphon.turn.internal.language.English.isContraction;
import static dev.antiphon.turn.internal.language.English.isNoun;
import static dev.antiphon.turn.internal.language.English.isPast;
import static dev.antiphon.turn.internal.language.English.isVerb;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// A run of English words, with tests that guess each word's part of speech from its position.
record Clause(List<String> words) {
  private static final WordList YES_OR_NO = LISTS.get("yes or no");

  int size() {
    return words.size();
  }

  /// The word at an index, or an empty string outside the clause.
  String at(int index) {
    return index >= 0 && index < words.size() ? words.get(index) : "";
  }

  /// The word that many places before the last one.
  String back(int places) {
    return at(size() - 1 - places);
  }

  String last() {
    return back(0);
  }

  String previous() {
    return back(1);
  }

  Clause from(int start) {
    return new Clause(words.subList(Math.min(start, size()), size()));
  }

  Clause dropLast(int count) {
    return new Clause(words.subList(0, Math.max(0, size() - count)));
  }

  Clause withoutOpeners() {
    return new Clause(OPENERS.stripStart(words));
  }

  /// Whether it has at most that many words after a yes, a no or an "I think", adverbs aside.
  boolean isShortAnswer(int longest) {
    Clause rest = new Clause(YES_OR_NO.stripStart(withoutOpeners().words()));
    int hedge = rest.lastIndex(word -> word.matches("think|believe|guess|suppose|afraid"));
    return rest.from(hedge + 1).words().stream().filter(w -> !ADVERBS.has(w)).count() <= longest;
  }

  boolean has(String... any) {
    return Arrays.stream(any).anyMatch(words::contains);
  }

  boolean matches(Pattern pattern) {
    return pattern.matcher(String.join(" ", words)).find();
  }

  /// The index of the last word that passes the test, or -1.
  int lastIndex(Predicate<String> test) {
    int index = size() - 1;
    while (index >= 0 && !test.test(at(index))) {
      index--;
    }
    return index;
  }

  /// The index of the nearest earlier word that is no adverb, or -1.
  int before(int index) {
    int before = index - 1;
    while (ADVERBS.has(at(before))) {
      before--;
    }
    return before;
  }

  /// Whether the word may be a verb here, unlike "order" in "my last order".
  boolean isVerbAt(int index) {
    String word = at(index);
    String before = at(index - 1);
    if (isAuxiliary(word) || isContraction(word)) {
      return true;
    }
    boolean modified =
        (DETERMINERS.has(before) && !PRONOUNS.has(before))
            || (word.equals("last")
                && index < size() - 1
                && !at(index + 1).matches("for|in|on|an?"))
            || ADJECTIVES.has(before)
            || (before.endsWith("'s") && !isContraction(before) && isBaseForm(word))
            || (PREPOSITIONS.has(before) && !before.equals("to") && !word.endsWith("ing"));
    return !modified && (isVerb(word) || isPast(word));
  }

  boolean hasVerb() {
    return IntStream.range(0, size()).anyMatch(this::isVerbAt);
  }

  /// Counts the verbs that have a subject of their own or are imperative: one for each clause.
  int predicates() {
    int count = 0;
    for (int i = 0; i < size(); i++) {
      String before = at(before(i));
      boolean continues =
          isAuxiliary(before)
              || isContraction(before)
              || before.equals("to")
              || before.equals("and")
              || before.equals("or")
              || at(i).endsWith("ing")
              || (isPast(at(i)) && at(i - 1).matches("gets?|got"));
      // "The premium plan": an imperative would have an object after it.
      boolean endsACompound =
          isNoun(at(i - 1))
              && isBaseForm(at(i))
              && !at(i - 1).endsWith("s")
              && (i == size() - 1 || PREPOSITIONS.has(at(i + 1)) || isAuxiliary(at(i + 1)));
      boolean startsAfresh = isContraction(at(i)) || at(i - 1).equals("please");
      count += isVerbAt(i) && (startsAfresh || !(continues || endsACompound)) ? 1 : 0;
    }
    return count;
  }
}
