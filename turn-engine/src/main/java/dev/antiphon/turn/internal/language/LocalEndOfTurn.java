package dev.antiphon.turn.internal.language;

import dev.antiphon.turn.EndOfTurnClassifier;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/// Takes a text for finished unless a rule finds what it lacks. Full stops and question marks are
/// no evidence, since recognisers guess them. In a language with no rules it abstains, unless the
/// text ends in a question mark.
final class LocalEndOfTurn implements EndOfTurnClassifier {
  private static final Result COMPLETE = result(Status.COMPLETE, 0.9);
  private static final Result INCOMPLETE = result(Status.INCOMPLETE, 0.9);
  private static final Result UNCERTAIN = result(Status.UNCERTAIN, 0.5);

  /// Sure enough to overrule a voice that sounds finished.
  private static final Result SURELY_INCOMPLETE = result(Status.INCOMPLETE, 0.97);

  private static final List<WordList> HANGING =
      List.of(English.LISTS.get("hanging"), Chinese.LISTS.get("hanging"));

  /// How much of the end of a text is read.
  private static final int LONGEST_TEXT = 300;

  private static final int LONGEST_CHOICE = 4;
  private static final Pattern TRAILS_OFF = Pattern.compile("(\\.\\.\\.|…|[-–—、])\\s*$");

  @Override
  public boolean isInstant() {
    return true;
  }

  @Override
  public Result classify(Request request) {
    String text = Words.tail(request.transcript(), LONGEST_TEXT);
    List<String> words = Words.of(text);
    if (words.isEmpty()) {
      return UNCERTAIN;
    }
    if (!Languages.hasRules(
        Languages.of(request.state().language(), text, request.history(), ""))) {
      return QuestionMarks.end(text) ? COMPLETE : UNCERTAIN;
    }
    AssistantPrompt prompt = AssistantPrompt.of(request.history());
    Optional<Boolean> dictated = Dictation.isWhole(text, words, prompt);
    if (dictated.isPresent()) {
      return dictated.get() ? COMPLETE : SURELY_INCOMPLETE;
    }
    if (isFinished(words, prompt)) {
      return TRAILS_OFF.matcher(text).find() ? INCOMPLETE : COMPLETE;
    }
    return HANGING.stream().anyMatch(list -> list.ends(words)) ? SURELY_INCOMPLETE : INCOMPLETE;
  }

  private static boolean isFinished(List<String> words, AssistantPrompt prompt) {
    if (Words.englishLength(words) <= LONGEST_CHOICE && prompt.offers(words.getLast())) {
      return true;
    }
    if (Words.anyChinese(words)) {
      return !new ChineseEnding(words, prompt).isUnfinished()
          && !ChineseClauses.lacksAPart(words, prompt)
          && !ChineseStatements.isUnfinished(words, prompt)
          && !ChineseQuestions.isUnasked(Words.join(words), prompt);
    }
    var clause = new Clause(words);
    return !EnglishEnding.isUnfinished(clause, prompt)
        && !EnglishClauses.lacksAPart(clause, prompt);
  }

  private static Result result(Status status, double confidence) {
    return new Result(status, confidence, 0, LocalClassifiers.SOURCE);
  }
}
