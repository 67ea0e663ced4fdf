package dev.antiphon.turn.internal.language;

import dev.antiphon.turn.InputState;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnContext;
import java.util.List;
import java.util.regex.Pattern;

/// Reads a brief sound that the recogniser has turned into words. It hears a hummed "mm-hmm" as
/// "With him" or "Amendment", and "stop" as "Top".
final class ShortSounds {
  private static final long LONGEST_MILLIS = 900;

  /// Three real words hardly fit in this time.
  private static final long LONGEST_THREE_WORDS_MILLIS = 650;

  private static final int SHORTEST_TOPIC_WORD = 5;
  private static final Pattern LIKE_A_STOP =
      Pattern.compile(
          "(s?t[ou]+[pb]+|st[ae][pb]|stomp|stock|sto|sop)(s|ped)?( it)?|weight|wade|\\w+(ld|led) on|sh\\w+t up");

  private ShortSounds() {}

  /// Whether the words came from a sound so brief that they may be misheard.
  static boolean isShort(List<String> words, InputState state) {
    long longest = words.size() == 3 ? LONGEST_THREE_WORDS_MILLIS : LONGEST_MILLIS;
    return state.speechMillis() != InputState.UNKNOWN
        && state.speechMillis() <= longest
        && words.size() <= 3
        && !Words.anyChinese(words);
  }

  static boolean soundsLikeStop(List<String> words) {
    return LIKE_A_STOP.matcher(Words.join(words)).matches();
  }

  /// Whether a word could be a request, a correction, or about what is being discussed.
  static boolean carriesCue(List<String> words, InterruptionClassifier.Request request) {
    List<String> assistant = Words.of(Words.tail(request.assistantText(), 400));
    // A hum is often written "One".
    boolean countsMatter = assistant.stream().anyMatch(NumberWords::isNumber);
    return RequestPatterns.CUES.occursIn(words)
        || English.DAYS.occursIn(words)
        || English.MONTHS.occursIn(words)
        || words.stream()
            .anyMatch(w -> NumberWords.isNumber(w) && (countsMatter || !w.equals("one")))
        || words.stream().anyMatch(w -> isTopic(w, assistant, request.history()));
  }

  private static boolean isTopic(
      String word, List<String> assistant, List<TurnContext.Line> history) {
    return word.length() >= SHORTEST_TOPIC_WORD
        && English.isNoun(word)
        && (assistant.contains(word)
            || history.stream()
                .skip(Math.max(0, history.size() - 2))
                .anyMatch(line -> Words.of(Words.tail(line.text(), 400)).contains(word)));
  }
}
