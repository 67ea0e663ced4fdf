package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Recognises a request for silence that is worded too freely for [PhraseRules].
final class StopPatterns {
  private static final Pattern ASKS_FOR_SILENCE = Phrasings.get("asks for silence");

  private static final Pattern WANTS_A_REPLY = Phrasings.get("wants a reply");
  private static final Pattern MEANS_SILENCE = Phrasings.get("means silence");
  private static final List<WordList> POLITE =
      List.of(
          RequestPatterns.LISTS.get("around silence"),
          PhraseRules.STOPS,
          PhraseRules.AMBIGUOUS_STOPS);

  /// After a question these answer it.
  private static final Pattern STOPS_OR_ANSWERS =
      Pattern.compile("\\b(cancel( that)?|no need|not now)\\b|就这些|可以了|行了|不需要了|不用了");

  private static final Pattern EXCUSE = Phrasings.get("excuse");
  private static final Pattern DISTRACTION = Phrasings.get("distraction");

  private StopPatterns() {}

  /// Whether the text asks for silence and for nothing else.
  static boolean matches(List<String> words, boolean asked) {
    String text = Words.join(words);
    if (WANTS_A_REPLY.matcher(text).find()) {
      return false;
    }
    if (isPoliteRequest(text)) {
      return true;
    }
    String marked = ASKS_FOR_SILENCE.matcher(text).replaceAll(" stop ");
    if (!asked) {
      marked = STOPS_OR_ANSWERS.matcher(marked).replaceAll(" stop ");
    }
    String rest = EXCUSE.matcher(DISTRACTION.matcher(marked).replaceAll(" ")).replaceAll(" ");
    return switch (PhraseRules.match(rest, "en")) {
      case STOP, AMBIGUOUS_STOP -> true;
      case NONE -> !asked && endsInAStop(words);
      case BACKCHANNEL -> false;
    };
  }

  /// "I'd be grateful if you stopped talking", 我想静一静: words that can only mean silence, among words
  /// that ask for nothing else.
  private static boolean isPoliteRequest(String text) {
    Matcher silence = MEANS_SILENCE.matcher(text);
    if (!silence.find()) {
      return false;
    }
    String rest = EXCUSE.matcher(silence.replaceAll(" please ")).replaceAll(" ");
    return WordList.covers(Words.of(rest), POLITE);
  }

  /// "Dude, shut up", 求你别说了: a word or two that ask for nothing, and then a clear stop.
  private static boolean endsInAStop(List<String> words) {
    int length = PhraseRules.STOPS.lengthAtEnd(words);
    List<String> lead = words.subList(0, words.size() - length);
    return length > 0
        && Words.englishLength(lead) <= 2
        && lead.stream().noneMatch(word -> NumberWords.isNumber(word) || English.isVerb(word))
        && !RequestPatterns.CUES.occursIn(lead)
        && !Words.join(lead).matches(".*[不别钱量叫让他她].*");
  }
}
