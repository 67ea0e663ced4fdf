package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.Chinese.contains;
import static dev.antiphon.turn.internal.language.Chinese.pattern;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Finds a Chinese question that has been opened and not yet asked.
final class ChineseQuestions {
  /// 请问 needs a question, and 你能 its 吗.
  private static final Pattern OPENING =
      pattern("请问 | ^(你好|您好|那)?([你您]们?(能(?![不否])|可以|知道|觉得|认为)|能(?![不否够力量源]))");

  private static final Pattern ASKS = pattern("[么嘛呢吧不没否啊呀了] | 还是 | 多[\\p{IsHan}]$ | 为何 | 何时");

  /// A question word with its subject and no verb: 你们什么时候, 这个怎么才.
  private static final Pattern LACKS_VERB =
      pattern(
          """
          ([我你您他她]们?|[该要能会想]|可以|一般|通常|大概)(什么时候|为什么|从哪[里儿]?|用什么|怎样)$
          | (哪[里儿]|怎么|如何|怎样|什么时候|多久|谁).{0,3}(可以|更好|有效|快速|正确)地?$
          | (涵盖|涉及|[对在从于])哪[些个种家款]$ | (有|推荐)什么(好|新|特别)$""");

  /// 如何提高, 哪里可以买到: a verb whose object has not come before the question word either.
  private static final Pattern HOW =
      pattern(
          "(^|[我你您]们?|问|知道|一下|了解|应?该|学习)(如何|怎[么样]|哪[里儿](可以|能))(才能|去)?(更?.{1,2}地)?(?<verb>.{1,3}?)到?$");

  private ChineseQuestions() {}

  static boolean isUnasked(String text, AssistantPrompt prompt) {
    Matcher opening = OPENING.matcher(text);
    if (!prompt.asks() && opening.find()) {
      String rest = text.substring(opening.end());
      if (rest.length() > 2 && !contains(rest, Chinese.QUESTION) && !contains(rest, ASKS)) {
        return true;
      }
    }
    return contains(text, LACKS_VERB) || (!prompt.setsTopic() && verbLacksObject(text));
  }

  private static boolean verbLacksObject(String text) {
    Matcher how = HOW.matcher(text);
    if (!how.find() || how.group("verb").matches("办|做|去|走|看|说")) {
      return false;
    }
    List<String> verb = Words.of(how.group("verb"));
    String before = Words.join(Chinese.FRAME.stripStart(Words.of(text.substring(0, how.start()))));
    return before.length() <= 3
        && (Chinese.TRANSITIVE.isAll(verb) || ChineseVerbs.NEEDS_OBJECT.isAll(verb));
  }
}
