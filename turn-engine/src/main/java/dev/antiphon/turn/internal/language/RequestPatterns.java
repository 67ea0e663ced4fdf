package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.regex.Pattern;

/// Tells a question, a command or a wish from a statement of fact.
final class RequestPatterns {
  static final WordList.File LISTS = WordList.read("intents.txt");
  static final WordList CUES = LISTS.get("cue");
  private static final WordList LEADS = LISTS.get("lead");
  private static final WordList ORDERS = LISTS.get("order");

  private static final Pattern ASKS =
      Pattern.compile(
          """
          \\b((can|could|would|will|do|did|are) you|(can|could|do|should) (i|we)|is (it|there|that)|does (it|that)|what(?! i)|why|how|when|where|who|which\
          |also|as well|by the way|another|one more|forget|never mind|tell me|show me|remind me|i have a question|let's|play|louder|slow down|repeat)\\b\
          |[吗呢]$|什么|怎么|如何|多[少久远]|哪|几|谁|(?<asked>.)[不没]\\k<asked>(?<!不不不)|顺便|另外|还有|对了|再|换个|帮我""");

  /// A wish, a further need or a complaint about the reply itself.
  private static final Pattern WISHES =
      Pattern.compile(
          """
          \\b(i|we)('d| would| really| just| still)* (like|want|need|prefer|rather|wanna)\\b|\\b(needs?|has|have|got) to\\b|\\bmust\\b\
          |\\btoo\\b|\\b(understand|follow|hear|catch|confused|lost|sure|question|something|anything)\\b|^(and|plus|but|only|with|without|under|in|more|less)\\b\
          |[想得]|需要|还要|我要|最好|必须|不能|希望|[也太]|^第.[种个]$|^the (first|second|third|last)( one)?$|[听看][不没]|没[听看]|不[懂明]|问题$|(?<!的)(一点|一些|一下)$|(?<![\\d一二两三四五六七八九十])点儿?$|信号|刚才""");

  private RequestPatterns() {}

  /// The words after any "oh", "no" or "wait".
  static List<String> afterLead(List<String> words) {
    return LEADS.stripStart(words);
  }

  static boolean asks(List<String> words) {
    return ASKS.matcher(Words.join(words)).find()
        || English.isAuxiliary(new Clause(afterLead(words)).at(0));
  }

  /// Whether it begins with a command.
  static boolean orders(List<String> words) {
    var rest = new Clause(afterLead(words));
    return ORDERS.begins(rest.words())
        || Chinese.TRANSITIVE.begins(rest.words())
        || (English.isBaseForm(rest.at(0)) && !English.isPast(rest.at(0)));
  }

  static boolean wishes(List<String> words) {
    return WISHES.matcher(Words.join(words)).find();
  }
}
