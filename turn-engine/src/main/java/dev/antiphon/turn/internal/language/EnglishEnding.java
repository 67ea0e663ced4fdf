package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.English.FILLERS;
import static dev.antiphon.turn.internal.language.English.LISTS;
import static dev.antiphon.turn.internal.language.English.PARTICLES;
import static dev.antiphon.turn.internal.language.English.PREPOSITIONS;
import static dev.antiphon.turn.internal.language.English.PRONOUNS;
import static dev.antiphon.turn.internal.language.English.QUESTION_WORDS;
import static dev.antiphon.turn.internal.language.English.isAuxiliary;
import static dev.antiphon.turn.internal.language.English.isContraction;

import java.util.regex.Pattern;

/// Judges whether the last word of an English text calls for another, by that word's class.
final class EnglishEnding {
  private static final WordList DANGLING = LISTS.get("dangling");
  private static final WordList CLOSING = LISTS.get("closing");
  private static final WordList HOLDING = LISTS.get("holding");

  private static final Pattern FETCHING =
      Pattern.compile(
          """
          \\b(let me|while i) (just |go |quickly )*(find|get|grab|check|look|pull|see|think|open)\\b\
          ( \\S+){0,4}$""");
  private static final Pattern IDIOM =
      Pattern.compile("what \\w+ meant?$|^not quite$|(seat|apartment|flat|gate|room) \\w+ a$");
  private static final Pattern HUMMED_YES = Pattern.compile("^(mm|um) hmm?$");
  private static final Pattern ASKS_DURATION = Pattern.compile("how long");

  private EnglishEnding() {}

  static boolean isUnfinished(Clause clause, AssistantPrompt prompt) {
    String last = clause.last();
    int closing = CLOSING.lengthAtEnd(clause.words());
    int dangling = DANGLING.lengthAtEnd(clause.words());
    if (asksForTime(clause, prompt)) {
      return true;
    }
    if (closing > 0 || dangling > 0) {
      return dangling > closing && !clause.matches(IDIOM);
    }
    if (FILLERS.has(last)) {
      return !clause.matches(HUMMED_YES);
    }
    if (last.equals("like") && VerbEndings.isVerbLast(clause, prompt)) {
      return VerbEndings.isUnfinished(clause, prompt);
    }
    if (PARTICLES.has(last) || PREPOSITIONS.has(last)) {
      return PrepositionEndings.isUnfinished(clause, prompt);
    }
    if (isAuxiliary(last)) {
      return AuxiliaryEndings.isUnfinished(clause, prompt);
    }
    if (QUESTION_WORDS.has(last)) {
      return isUnfinishedQuestion(clause, 1, prompt);
    }
    if (clause.previous().matches("how|what|which")
        && last.matches("much|many|long|far|often|time|kind|sort|type")) {
      return isUnfinishedQuestion(clause, 2, prompt);
    }
    if (PRONOUNS.has(last) && !last.equals("one")) {
      return PronounEndings.isUnfinished(clause, prompt);
    }
    return ModifierEndings.isUnfinished(clause, prompt) || VerbEndings.isUnfinished(clause, prompt);
  }

  /// "Hold on" and "one minute" ask for time, unlike "I can wait" and "in one minute".
  private static boolean asksForTime(Clause clause, AssistantPrompt prompt) {
    Clause bare = clause.dropLast(clause.last().matches("please|here|now") ? 1 : 0);
    int length = HOLDING.lengthAtEnd(bare.words());
    String before = bare.back(length);
    boolean governed =
        (PREPOSITIONS.has(before) && !before.equals("on"))
            || isAuxiliary(before)
            || (PRONOUNS.has(before) && length == 1)
            || before.matches("i'll|we'll|the|a|long|\\w+ty");
    return (length > 0 && !governed && !prompt.contains(ASKS_DURATION)) || clause.matches(FETCHING);
  }

  /// "Do you know where" waits for its question; "I don't know why" and a bare "how much" do not.
  private static boolean isUnfinishedQuestion(Clause clause, int length, AssistantPrompt prompt) {
    String last = clause.last();
    Clause lead = clause.withoutOpeners().dropLast(length);
    if (isContraction(last) || (last.matches("which|kind|sort|type") && !prompt.setsTopic())) {
      return true;
    }
    if (lead.size() == 0 || last.endsWith("ever") || PREPOSITIONS.has(lead.last())) {
      return last.matches("many|often|far") && !prompt.setsTopic();
    }
    boolean elided = lead.has("don't", "can't", "not", "no") || last.equals("why");
    return !elided
        || !lead.last().matches("know|sure|idea|remember|understand|me|wonder|explain|ask|care");
  }
}
