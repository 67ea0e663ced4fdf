package dev.antiphon.turn.internal.language;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// Notices when the user names another number, day or place than the assistant did.
final class Facts {
  private static final List<Lexicon> KINDS =
      List.of(English.DAYS, English.MONTHS, Chinese.TIMES, Chinese.PLACES);

  /// A longer text is taken for a new request.
  private static final int LONGEST_CORRECTION = 7;

  private static final Pattern ADDS =
      Pattern.compile(
          "^(\\w+ )?(and|add|set|book|call|order|send|plus|get|give|buy|remind)\\b|\\btoo$|\\bi need\\b|就要|[加查订设定放也]");

  private Facts() {}

  static boolean conflict(List<String> user, List<String> assistant) {
    if (Words.weight(user) > LONGEST_CORRECTION || ADDS.matcher(Words.join(user)).find()) {
      return false;
    }
    return restates(user, assistant)
        || differ(numbers(user), numbers(assistant))
        || KINDS.stream().anyMatch(kind -> differ(named(user, kind), named(assistant, kind)));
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

  /// Leaves out "one" and 一, which are seldom counts.
  private static Set<String> numbers(List<String> words) {
    var numbers = new HashSet<String>();
    int start = 0;
    for (int end = 0; end <= words.size(); end++) {
      if (end == words.size() || !Numbers.isNumber(words.get(end))) {
        numbers.add(Numbers.digits(words.subList(start, end)));
        start = end + 1;
      }
    }
    words.forEach(word -> numbers.add(Numbers.ordinal(word)));
    numbers.removeAll(Set.of("", "1"));
    return numbers;
  }

  private static Set<String> named(List<String> words, Lexicon kind) {
    return IntStream.range(0, words.size())
        .mapToObj(i -> Words.join(words.subList(i, i + kind.lengthAt(words, i))))
        .filter(name -> !name.isEmpty())
        .collect(Collectors.toSet());
  }
}
