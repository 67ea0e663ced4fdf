package dev.antiphon.turn.internal.language;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Detects that the user names another number, day, place or choice than the assistant did.
final class FactConflicts {
  private static final List<WordList> KINDS =
      Stream.concat(
              Stream.of(English.DAYS, English.MONTHS, Chinese.TIMES, Chinese.PLACES),
              WordList.read("alternatives.txt").lists().values().stream())
          .toList();

  /// A longer text is taken for a new request.
  private static final int LONGEST_CORRECTION = 7;

  private static final Pattern ADDS =
      Pattern.compile(
          "^(\\w+ )?(and|add|set|book|call|order|send|plus|get|give|buy|remind)\\b|\\btoo$|\\bi need\\b|就要|[加查设放也]|[订定](?!的)|^第.[种个]|^the (first|second|third)( one| option)?$|更想|可能|预算|不能");

  private FactConflicts() {}

  static boolean conflict(List<String> user, List<String> assistant) {
    if (Words.englishLength(user) > LONGEST_CORRECTION || ADDS.matcher(Words.join(user)).find()) {
      return false;
    }
    // "One" and 一 are seldom counts.
    Set<String> counts = numbers(user);
    counts.remove("1");
    return restates(user, assistant)
        || differ(counts, numbers(assistant))
        || KINDS.stream().anyMatch(kind -> differ(named(user, kind), named(assistant, kind)));
  }

  /// Whether it keeps a word of the assistant's and changes another: "the studio version".
  static boolean varies(List<String> user, List<String> assistant) {
    if (user.stream().anyMatch(word -> NumberWords.isNumber(word) && !word.matches("one|一"))
        && !numbers(assistant).isEmpty()) {
      return Collections.indexOfSubList(assistant, user) < 0;
    }
    if (!Words.anyChinese(user)) {
      return !assistant.containsAll(user)
          && user.stream()
              .anyMatch(word -> assistant.contains(word) && !English.DETERMINERS.has(word));
    }
    return user.stream()
            .anyMatch(word -> assistant.contains(word) && !word.matches("[的了我你您是一个这那有不在]"))
        && !assistant.containsAll(user)
        && Words.join(user).matches(".*(的|那个)");
  }

  /// "My name is ...", when the assistant has just said what the name is.
  private static boolean restates(List<String> user, List<String> assistant) {
    int verb = user.indexOf("is");
    return verb >= 2
        && user.get(verb - 2).matches("my|the|our")
        && !user.contains("too")
        && assistant.contains(user.get(verb - 1));
  }

  private static boolean differ(Set<String> user, Set<String> assistant) {
    return !assistant.isEmpty() && !assistant.containsAll(user);
  }

  private static Set<String> numbers(List<String> words) {
    var numbers = new HashSet<String>();
    int start = 0;
    for (int end = 0; end <= words.size(); end++) {
      if (end == words.size() || !NumberWords.isNumber(words.get(end))) {
        numbers.add(NumberWords.digits(words.subList(start, end)));
        start = end + 1;
      }
    }
    words.forEach(word -> numbers.add(NumberWords.ordinal(word)));
    numbers.remove("");
    return numbers;
  }

  private static Set<String> named(List<String> words, WordList kind) {
    return IntStream.range(0, words.size())
        .mapToObj(i -> Words.join(words.subList(i, i + kind.lengthAt(words, i))))
        .filter(name -> !name.isEmpty())
        .collect(Collectors.toSet());
  }
}
