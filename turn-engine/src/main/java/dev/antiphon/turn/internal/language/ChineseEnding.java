package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.Chinese.FRAME;
import static dev.antiphon.turn.internal.language.Chinese.LISTS;
import static dev.antiphon.turn.internal.language.Chinese.NUMERAL;
import static dev.antiphon.turn.internal.language.Chinese.QUESTION;
import static dev.antiphon.turn.internal.language.Chinese.TRANSITIVE;
import static dev.antiphon.turn.internal.language.Chinese.contains;
import static dev.antiphon.turn.internal.language.Chinese.pattern;

import java.util.List;
import java.util.regex.Pattern;

/// Judges whether the last word of a Chinese text calls for another.
final class ChineseEnding {
  private static final WordList DANGLING = LISTS.get("dangling");
  private static final WordList CLOSING = LISTS.get("closing");
  private static final WordList HOLDING = LISTS.get("holding");
  private static final WordList WORD_STARTS = LISTS.get("word start");
  private static final WordList FILLERS = LISTS.get("filler");
  private static final WordList MEASURES = LISTS.get("measure");

  private static final Pattern SHORT_ANSWER =
      pattern(
          "^(嗯|对|是的|好的?|那)*(我|我们)?(也|都|还|就|好像|应该|可能)?(是|要|有|在|想|会|能|去|用|加|需要|想要|想去|可能|应该|嗯|成|不对|尽快|马上|立刻|经常)$");

  private static final Pattern PREDICATE = Phrasings.get("ends in a predicate");
  private static final Pattern FETCHING =
      pattern("(等一?下|稍等|等等|等会儿?)啊?我(去|先)?[拿找翻取].{0,5}$ | 我[翻找看查]一?下.{1,4}[啊哈]$");

  private static final Pattern OPEN_CLAUSE = Phrasings.get("open clause");
  private static final Pattern DE_CLOSES = Phrasings.get("de closes");

  /// A possessor or a remainder, which the noun has yet to follow.
  private static final Pattern DE_OPENS =
      pattern(
          "(不到|忘了|丢了|输入|提示|显示|发现)[我你他她]们?的$ | .{3}(剩下|其余|所有)的$ | 是(去年|今年|上个?月|下个?月)的$(?<!这是..的|还是..的)");

  /// 如何提高我的, 有没有针对这门课的: a question, but about a noun that is still to come.
  private static final Pattern ASKS_FOR_A_KIND =
      pattern(
          "(如何|怎么|怎样|能否|能不能).{2,}[我你您]们?的$ | (关于|针对|有关|对于).{2,}的$ | (哪些|一些|一份|一个)[^是]{2,6}的$(?<![一点些]的|[换要来选].{2,8}的)");

  private static final Pattern LOOKS_UP =
      pattern("查|问|了解|知道|关于|告诉|介绍|把|将|看看|看一?下|搜|但是|不过|因为|还有|另外|然后|[和跟]");

  /// Its answer is a time, not a thing that 的 could stand for.
  private static final Pattern ASKS_WHEN = pattern("(什么时候|什么时间|哪一?天|几点|几号)(?!.{0,4}的)");

  private static final Pattern PICKS = pattern("^(那|嗯)?我?[就想]?(要|选|换|用|订|买|来|还是)");

  private static final Pattern COUNTED = pattern("(" + NUMERAL + "|[这那几])$");
  private static final Pattern MEASURE_CLOSES =
      pattern(
          "(?<!还有|另外|然后)(?<!还有最)(第.{1,2}|[下上前后换哪]一|^再[来要加放唱讲换点][一两]|[多少]了?[一两]|只[要有剩].|一共.{1,3}|[点大小快慢高低亮暗]一|[成为到].{1,2}|\\d{2})(.)$ | [位块斤]$(?<!找一位|约一位|荐一位)");
  private static final Pattern ASKS_QUANTITY = pattern("几|多少|数量");
  private static final Pattern POINTS =
      pattern("(就|就是|要|选|用|换|买|订|的|喜欢|不是|取消|删除|删掉|打开|关掉)[这那]一?.$");
  private static final Pattern HESITATES =
      pattern("(把|将|查|找|问|一下|和|跟|或者|但是|然后|还有|除了|关于|想|嗯|呃|我|那个|这个)[这那]一?.$ | ^那个$");
  private static final Pattern SOFTENER = pattern("(一下|下|一?个|一些|一?点儿?)$");
  private static final Pattern NEEDS_NO_OBJECT =
      pattern(
          "^(确认|播放|打开|关闭|关掉|删除|发送|换|改|修改|看|看看|介绍|讲讲|说说|总结|翻译|查|订|买|开|关|发|放|办|听|算|记|预约|申请|喜欢|提交|打印|下载|安装|开通)$");

  private static final Pattern BEFORE_A_VERB =
      pattern(
          "((?<!不|还是|也)(想|想要|打算|准备|需要)|(帮我|请)在.{1,5}[上里中]|(然后|顺便|另外|并且|只|(?<!不)要)(再|先)?(帮我|给我)?(?<!不要|不需要)|(想|要|帮我)给.{1,3}|(请你|让我|叫我|要求我|提醒我.{0,6}去))$");

  private final List<String> words;
  private final String text;
  private final AssistantPrompt prompt;

  ChineseEnding(List<String> words, AssistantPrompt prompt) {
    this.words = words;
    this.text = Words.join(words);
    this.prompt = prompt;
  }

  boolean isUnfinished() {
    if (prompt.asks() && contains(text, SHORT_ANSWER)) {
      return !prompt.asksYesOrNo()
          && text.matches(".*(我|想|好像|应该|可能).+")
          && !prompt.text().contains(words.getLast());
    }
    if ((FILLERS.ends(words) && !text.matches(".*[金余总名配份差限面全]额|嗯嗯+")) || asksForTime()) {
      return true;
    }
    int dangling = DANGLING.lengthAtEnd(words);
    int closing = CLOSING.lengthAtEnd(words);
    if (closing > 0 && closing >= dangling) {
      return false;
    }
    if ((!prompt.setsTopic() && contains(text, OPEN_CLAUSE)) || breaksOffInsideAWord()) {
      return true;
    }
    if (dangling > 0
        && !(MEASURES.has(words.getLast())
            && contains(text.substring(0, text.length() - 1), COUNTED))) {
      return !contains(text, PREDICATE);
    }
    if (text.endsWith("的")) {
      return modifierLacksNoun();
    }
    return verbLacksObject() || ChineseVerbs.lacksObject(words, prompt) || measureLacksNoun();
  }

  /// A name may end in any character, and a name is usually asked for or announced.
  private boolean breaksOffInsideAWord() {
    return WORD_STARTS.has(words.getLast())
        && !prompt.asks()
        && !text.matches(".*([叫姓给找是]|联系).{1,3}");
  }

  /// Whether it has its question word, as against a polite opening or 几 in the sense of "a few".
  private boolean isQuestion() {
    return contains(text.replaceAll("能不能|可不可以|有没有|是不是|(?<=推荐|找|来|放|讲)几", ""), QUESTION);
  }

  /// 我看一下 asks for time, and 帮我看一下 for something else.
  private boolean asksForTime() {
    List<String> bare = words.subList(0, words.size() - (text.matches(".+[啊哈哦呀]") ? 1 : 0));
    int length = HOLDING.lengthAtEnd(bare);
    return contains(text, FETCHING)
        || (length > 0 && !Words.join(bare.subList(0, bare.size() - length)).matches(".*[帮给替]"));
  }

  private boolean modifierLacksNoun() {
    if (contains(text, DE_OPENS) || contains(text, ASKS_FOR_A_KIND)) {
      return true;
    }
    if (contains(text, DE_CLOSES) || isQuestion()) {
      return false;
    }
    boolean answers = prompt.asks() || (prompt.setsTopic() && contains(text, PICKS));
    return !answers || contains(text, LOOKS_UP) || prompt.contains(ASKS_WHEN);
  }

  /// 我想订, 帮我查一下: a verb with nothing before it that could be its object.
  private boolean verbLacksObject() {
    List<String> request = FRAME.stripStart(words);
    if (request.isEmpty()) {
      return !text.matches(".*([你您]好|好的|不好意思|帮忙)[啊哦]?|(嗯|那|也|还|现在)*可以[啊哦]?|[喂哦啊]+")
          && !(prompt.asks() && text.endsWith("现在"));
    }
    String verb = SOFTENER.matcher(Words.join(request)).replaceFirst("");
    if (TRANSITIVE.isAll(Words.of(verb))) {
      boolean understood =
          prompt.setsTopic()
              && contains(verb, NEEDS_NO_OBJECT)
              && !text.matches(".*([想要]|顺便|另外|还).*|.*[个些]");
      return !understood
          && !text.matches("再来一?个|换一?个|(确认|播放|关闭|关掉|删除|发送)")
          && !prompt.offers(words.getLast());
    }
    // After a modal or 帮我, whatever came earlier.
    List<String> bare = Words.of(SOFTENER.matcher(text).replaceFirst(""));
    int length = TRANSITIVE.lengthAtEnd(bare);
    String before = Words.join(bare.subList(0, bare.size() - length));
    return length > 0
        && contains(before, BEFORE_A_VERB)
        && !isQuestion()
        && !text.contains("把")
        && !text.matches(".*(所以|[这那][个些件台]).{0,3}(?<![我们你还])需?要..?");
  }

  /// 订两张, 找一家, 就是那个.
  private boolean measureLacksNoun() {
    String before = text.substring(0, text.length() - 1);
    if (!MEASURES.has(words.getLast()) || isQuestion()) {
      return false;
    }
    if (before.matches(".*[这那]一?")) {
      // With nothing to point at, 那个 is a hesitation.
      return prompt.setsTopic() ? contains(text, HESITATES) : !contains(text, POINTS);
    }
    if (!contains(before, COUNTED)) {
      return text.endsWith("个") && !before.matches(".*[各整个挨逐换]");
    }
    boolean nounKnown =
        before.matches(".*的.{2,}(帮我|给我).{2}")
            || prompt.contains(ASKS_QUANTITY)
            || (prompt.asksYesOrNo() && text.length() <= 3 && !text.startsWith("是"))
            || (prompt.asks() && text.length() <= 4 && !prompt.text().contains("什么"))
            || (prompt.setsTopic() && contains(text, PICKS));
    return !contains(text, MEASURE_CLOSES) && !nounKnown;
  }
}
