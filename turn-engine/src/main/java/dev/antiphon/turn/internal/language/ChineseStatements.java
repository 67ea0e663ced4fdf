package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.Chinese.contains;
import static dev.antiphon.turn.internal.language.Chinese.pattern;

import java.util.List;
import java.util.regex.Pattern;

/// Finds a Chinese statement that has not reached its predicate, or the head of its last phrase.
final class ChineseStatements {
  private static final WordList PREDICATES = Chinese.LISTS.get("predicate");
  private static final WordList COVERBS = Chinese.LISTS.get("coverb");
  private static final Pattern OPEN_PHRASE = Phrasings.get("open modifier");

  /// Those who speak of themselves or to the listener are seldom naming a topic.
  private static final Pattern PERSONAL = pattern("[我你您他她咱]");

  /// A shorter text with no predicate may be a request by name: 明天北京的天气.
  private static final int SHORTEST_TOPIC = 9;

  private static final int LONGEST_COVERB_PHRASE = 8;

  private ChineseStatements() {}

  static boolean isUnfinished(List<String> words, AssistantPrompt prompt) {
    String text = Words.join(words);
    if (prompt.asks()) {
      return false;
    }
    return contains(text, OPEN_PHRASE)
        || (!contains(text, Chinese.QUESTION) && (endsInCoverbPhrase(words) || isTopic(words)));
  }

  /// 他们通过网络, with no verb yet for what they did.
  private static boolean endsInCoverbPhrase(List<String> words) {
    int start = COVERBS.indexIn(words);
    if (start < 0) {
      return false;
    }
    List<String> rest = words.subList(start + COVERBS.lengthAt(words, start), words.size());
    return !rest.isEmpty()
        && rest.size() <= LONGEST_COVERB_PHRASE
        && !PREDICATES.occursIn(rest)
        && !Words.join(words.subList(0, start)).matches(".*[想要能以没]");
  }

  private static boolean isTopic(List<String> words) {
    return words.size() >= SHORTEST_TOPIC
        && !PREDICATES.occursIn(words)
        && !Words.join(words).matches(".*([加放删发]|一直).*")
        && !RequestPatterns.orders(words)
        && !Chinese.TIMES.occursIn(words)
        && words.stream().allMatch(word -> Words.isChinese(word) && !word.matches("[二三四五六七八九十两]"))
        && !contains(Words.join(words), PERSONAL);
  }
}
