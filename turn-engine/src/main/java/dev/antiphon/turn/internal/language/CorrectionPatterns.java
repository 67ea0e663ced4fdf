package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.regex.Pattern;

/// Tells a correction of the assistant from a new request. Either takes the floor.
final class CorrectionPatterns {
  private static final Pattern CORRECTS = Phrasings.get("corrects");

  /// Denies a thing, unlike "I'm not sure" and "why not".
  private static final Pattern CONTRASTS =
      Pattern.compile(
          "(?<!\\b(why|or|do|does|did|can|could|will|would|should|if)) ?\\bnot (?!(sure|now|really|yet|so|too|very|that i|happy|satisfied|ready|done|finished)\\b|interested|bad|follow|understand|hear|clear|working|going|able)\\w");

  private static final Pattern DENIES =
      Pattern.compile(
          "^((oh|um|uh|wait|sorry|hold on|hang on|stop|hmm) )*(no|nope|nah|uh uh)\\b(?! (thanks|thank|problem|worries|way|idea))|^[哎啊哦等下]*(不(不|$|(?![好用要行能会知懂明太想必需过如然管错客喜够清着了说看听去提急]))|没有[我啊呀])");
  private static final Pattern RETRACTS =
      Pattern.compile("\\b(actually|sorry|instead|wait|oops)\\b|^[哎啊哦等一下]*(是|其实|抱歉|不好意思)(?!不|吗|否)");

  private static final Pattern STATEMENT =
      Pattern.compile(
          "\\b(it's|is|are|was|i'm|we're|that's|instead|live|moved|\\w+day|tomorrow)\\b|\\d|是");

  /// Another language, voice or subject is a new requirement, however it is worded.
  private static final Pattern REDIRECTS =
      Pattern.compile(
          "^(\\w+ ){0,2}(why|what(?! i)|how|when|where|who)\\b|\\b(forget|never mind|by the way)\\b|能.*吗$|为什么|顺便|话题|[英中][文语]");

  private static final Pattern DENIES_THEN_RESTATES = Pattern.compile("我[说要]的是|不是.+是");

  private static final Pattern IDENTIFIES = Phrasings.get("identifies");

  /// A fragment with no verb, up to this long, may replace something that the assistant said.
  private static final int LONGEST_FRAGMENT = 4;

  private CorrectionPatterns() {}

  /// Whether the text fixes something that the assistant has said or assumed.
  static boolean corrects(List<String> words, String assistantText) {
    String text = Words.join(words);
    if (REDIRECTS.matcher(text).find() && !DENIES_THEN_RESTATES.matcher(text).find()) {
      return false;
    }
    if (CORRECTS.matcher(text).find()) {
      return true;
    }
    if (RequestPatterns.asks(words)) {
      return false;
    }
    boolean answers = QuestionMarks.occurIn(assistantText);
    if (CONTRASTS.matcher(text).find()
        || (DENIES.matcher(text).find() && !(answers && PhraseRules.afterPhrases(words).isEmpty()))
        || (RETRACTS.matcher(text).find() && (statesAFact(text) || isFragment(words)))) {
      return true;
    }
    return !answers && !RequestPatterns.orders(words) && replaces(words, Words.of(assistantText));
  }

  /// Whether a statement with no word of denial still puts one fact in the place of another.
  private static boolean replaces(List<String> words, List<String> assistant) {
    List<String> rest = RequestPatterns.afterLead(words);
    if (FactConflicts.conflict(words, assistant)) {
      return true;
    }
    if (assistant.isEmpty() || rest.isEmpty() || RequestPatterns.wishes(words)) {
      return false;
    }
    return IDENTIFIES.matcher(Words.join(rest)).find()
        || (isFragment(words) && FactConflicts.varies(rest, assistant));
  }

  private static boolean isFragment(List<String> words) {
    List<String> rest = RequestPatterns.afterLead(words);
    return !rest.isEmpty()
        && Words.englishLength(rest) <= LONGEST_FRAGMENT
        && !new Clause(rest).hasVerb()
        && !RequestPatterns.orders(words)
        && !RequestPatterns.wishes(words)
        && !RequestPatterns.CUES.isAll(rest);
  }

  private static boolean statesAFact(String text) {
    return STATEMENT.matcher(text).find() && !text.matches(".*\\b(i'm (sorry|not)|too)\\b.*");
  }
}
