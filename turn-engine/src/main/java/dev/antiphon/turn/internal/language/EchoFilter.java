package dev.antiphon.turn.internal.language;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/// Removes the assistant's own voice, picked up by the microphone, from a transcript.
public final class EchoFilter {
  private static final WordList OWN_WORDS = PhraseRules.LISTS.get("own words");
  private static final WordList ASKING_WORDS = PhraseRules.LISTS.get("asking words");

  /// Words that a written number or time leaves out, or writes as a sign.
  private static final Set<String> WITHIN_NUMBERS =
      Set.of(
          "and", "oh", "point", "dollar", "dollars", "cents", "pounds", "euros", "percent",
          "degrees", "o'clock", "点", "块", "元", "度", "分");

  private static final Pattern SENTENCE_END =
      Pattern.compile("(?<=[.!" + QuestionMarks.ALL + "])\\s|(?<=[。！？])");
  private static final Pattern CHOICE =
      Pattern.compile("[" + QuestionMarks.ALL + "]|\\bor\\b|还是|或者");
  private static final int LONGEST_HEARD = 1500;
  private static final int LONGEST_PLAYED = 2000;

  /// The most words that a user is taken to repeat as an answer or to check them.
  private static final int LONGEST_REPEAT = 6;

  /// From this many repeated words on, the words around them were spoken over an echo.
  private static final int SURE_ECHO = 8;

  private EchoFilter() {}

  /// What is left of `heard` without the words of `played`: nothing if it was all echo, the user's
  /// words if they were mixed in, and `heard` itself if it is no echo.
  ///
  /// @param echoing whether this reply has been echoed already, which makes a fragment of it echo
  ///   too
  public static String remove(String heard, String played, boolean echoing) {
    if (heard.length() > LONGEST_HEARD) {
      return heard;
    }
    String recent = Words.tail(played, LONGEST_PLAYED);
    List<List<String>> spoken = groupNumbers(Words.of(heard));
    List<String> words = spoken.stream().map(EchoFilter::key).toList();
    List<String> playedWords = keys(recent);
    int[] source = WordAlignment.of(words, playedWords);

    var repeated = new ArrayList<String>();
    var others = new ArrayList<String>();
    var after = new ArrayList<String>();
    int lastSource = -1;
    for (int i = 0; i < source.length; i++) {
      if (source[i] >= 0) {
        repeated.add(words.get(i));
        after.clear();
        lastSource = source[i];
      } else {
        others.addAll(spoken.get(i));
        after.addAll(spoken.get(i));
      }
    }
    double length = Words.englishLength(repeated);
    if (length < 2) {
      return heard;
    }
    String stop = stopAmong(others, after, length);
    if (!stop.isEmpty()) {
      return stop;
    }
    if (isMisheard(
        others, after, playedWords.subList(lastSource + 1, playedWords.size()), length)) {
      return isRepeatedOnPurpose(repeated, heard, recent, echoing) ? heard : "";
    }
    boolean spokenOver =
        length >= SURE_ECHO && Words.englishLength(after) >= 3 && others.size() - after.size() <= 1;
    return spokenOver ? Words.join(after) : heard;
  }

  /// The stop among the words that are no echo, with any request that follows it, or nothing.
  private static String stopAmong(List<String> others, List<String> after, double echoed) {
    int sure = PhraseRules.STOPS.indexIn(others);
    int start = sure >= 0 ? sure : PhraseRules.AMBIGUOUS_STOPS.indexIn(others);
    if (start < 0 || OWN_WORDS.occursIn(withoutLeadingNo(others.subList(0, start)))) {
      return "";
    }
    WordList list = sure >= 0 ? PhraseRules.STOPS : PhraseRules.AMBIGUOUS_STOPS;
    int end = start + list.lengthAt(others, start);
    List<String> rest = others.subList(end, others.size());
    if (echoed < 3 && !rest.isEmpty()) {
      return "";
    }
    if (!OWN_WORDS.occursIn(rest) && Words.englishLength(rest) <= Math.max(1, echoed / 4)) {
      return Words.join(others.subList(start, end));
    }
    // A request that runs into the assistant's words is quoting them.
    return rest.size() <= after.size() ? Words.join(others.subList(start, others.size())) : "";
  }

  private static List<String> withoutLeadingNo(List<String> words) {
    return words.stream().dropWhile(word -> word.equals("no") || word.equals("please")).toList();
  }

  /// Whether the unmatched words are few enough, and neutral enough, to be recognition errors.
  private static boolean isMisheard(
      List<String> others, List<String> after, List<String> playedNext, double echoed) {
    if (OWN_WORDS.occursIn(others)) {
      return false;
    }
    boolean cutShort =
        after.size() == 1 && !playedNext.isEmpty() && isStartOf(after, playedNext.getFirst());
    if (echoed >= SURE_ECHO || (cutShort && others.size() == 1)) {
      return Words.englishLength(others) <= Math.max(1, echoed / 3);
    }
    // In a short text, a different number or last word suggests a correction.
    return others.stream().noneMatch(NumberWords::isNumber)
        && (after.isEmpty() || cutShort || echoed >= LONGEST_REPEAT)
        && Words.englishLength(others) <= echoed / 3;
  }

  private static boolean isStartOf(List<String> cut, String playedWord) {
    return playedWord.startsWith(key(cut));
  }

  private static boolean isRepeatedOnPurpose(
      List<String> repeated, String heard, String played, boolean echoing) {
    double length = Words.englishLength(repeated);
    if (length > LONGEST_REPEAT) {
      return false;
    }
    boolean checks = QuestionMarks.occurIn(heard) && !QuestionMarks.occurIn(played);
    boolean asks = CHOICE.matcher(played).find();
    boolean answers = asks && !ASKING_WORDS.occursIn(repeated);
    boolean opensStatement =
        SENTENCE_END
            .splitAsStream(played)
            .filter(sentence -> !answers || !CHOICE.matcher(sentence).find())
            .map(EchoFilter::keys)
            .anyMatch(sentence -> Collections.indexOfSubList(sentence, repeated) == 0);
    boolean picksOne = length <= 4 && Set.of("1", "个").contains(repeated.getLast());
    boolean stops =
        PhraseRules.STOPS.occursIn(repeated) || PhraseRules.AMBIGUOUS_STOPS.occursIn(repeated);
    boolean tooShortToTell = length < 3 && (!echoing || asks || stops);
    return checks || picksOne || (!opensStatement && (answers || tooShortToTell));
  }

  private static List<String> keys(String text) {
    return groupNumbers(Words.of(text)).stream().map(EchoFilter::key).toList();
  }

  /// Groups the words of each number together. Any other word is a group of one.
  private static List<List<String>> groupNumbers(List<String> words) {
    var groups = new ArrayList<List<String>>();
    for (int start = 0, end; start < words.size(); start = end) {
      end = start + 1;
      while (NumberWords.isNumber(words.get(start)) && continuesNumber(words, end)) {
        end++;
      }
      groups.add(words.subList(start, end));
    }
    return groups;
  }

  private static boolean continuesNumber(List<String> words, int index) {
    if (index >= words.size()) {
      return false;
    }
    String word = words.get(index);
    return word.equals("and")
        ? index + 1 < words.size() && NumberWords.isNumber(words.get(index + 1))
        : NumberWords.isNumber(word) || WITHIN_NUMBERS.contains(word);
  }

  /// A number is known by its digits other than zero, which every way of saying it shares.
  private static String key(List<String> group) {
    if (!NumberWords.isNumber(group.getFirst())) {
      return group.getFirst();
    }
    String digits = NumberWords.digits(group).replace("0", "");
    return digits.isEmpty() ? "0" : digits;
  }
}
