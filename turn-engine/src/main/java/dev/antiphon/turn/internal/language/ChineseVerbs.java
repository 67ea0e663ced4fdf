package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.regex.Pattern;

/// Finds a Chinese statement that ends on a verb whose object has come neither before nor after.
final class ChineseVerbs {
  static final WordList NEEDS_OBJECT = Chinese.LISTS.get("needs object");
  private static final Pattern ASPECT = Chinese.pattern("(一下|过|着)$ | (?<=包括|包含|提到|发出|含有)了$");

  /// What stands before the verb when it has no room for an object: a subject, an adverb, a modal.
  private static final Pattern OPEN_LEAD =
      Chinese.pattern(
          """
          ([我他她它]们?|一直|总是|老是|突然|明明|刚刚?|刚才|已经|还想|想要?|打算|希望|尽快|里面?|上面?|第一个|[还也又就]|[顺随]便|是否|主要|不小心|可能|应[该当]|必须|需要|能够?|会|充分|进一步|有效)$""");

  /// The object was named first, is asked for, or is denied.
  private static final Pattern OBJECT_ELSEWHERE =
      Chinese.pattern(
          "[把将被] | [没不未别].?$ | ^(这|那)[个些件张条款].{0,3}[我你]们? | 的.{1,4}(我|你|请|帮我)..?$ | 都$ | ^[^我你他她它们刚然但所那这就今昨上后其]{2,4}我们?(已经|刚刚?)?$");

  /// Verbs whose 了 promises an object, when the subject before them is a thing.
  private static final Pattern PERFECTIVE = Phrasings.get("perfective");

  private ChineseVerbs() {}

  static boolean lacksObject(List<String> words, AssistantPrompt prompt) {
    String text = Words.join(words);
    List<String> bare = Words.of(ASPECT.matcher(text).replaceFirst(""));
    int length = NEEDS_OBJECT.lengthAtEnd(bare);
    String lead = Words.join(bare.subList(0, bare.size() - length));
    if (Chinese.contains(text, PERFECTIVE) && !prompt.asks()) {
      return !text.matches(".*([把将被]|已经|都|终于).*");
    }
    return length > 0
        && !prompt.asks()
        && Chinese.contains(lead, OPEN_LEAD)
        && !Chinese.contains(lead, OBJECT_ELSEWHERE)
        && !Chinese.contains(text, Chinese.QUESTION);
  }
}
