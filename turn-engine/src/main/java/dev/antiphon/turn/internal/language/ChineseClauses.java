package dev.antiphon.turn.internal.language;

import static dev.antiphon.turn.internal.language.Chinese.LISTS;
import static dev.antiphon.turn.internal.language.Chinese.QUESTION;
import static dev.antiphon.turn.internal.language.Chinese.contains;
import static dev.antiphon.turn.internal.language.Chinese.pattern;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Judges whether a Chinese sentence still lacks a part, though its last word could end one.
final class ChineseClauses {
  private static final WordList NOUNS = LISTS.get("noun");

  /// A construction: the word that opens it, and what must come after that word.
  private record Construction(Pattern opening, Pattern closing) {
    Construction(String opening, String closing) {
      this(pattern(opening), pattern(closing));
    }

    boolean isOpenIn(String text) {
      Matcher opened = opening.matcher(text);
      if (!opened.find()) {
        return false;
      }
      String rest = text.substring(opened.end());
      boolean asks = contains(rest, QUESTION) && !opened.group().matches(".*(无论|不管)");
      return !contains(rest, closing) && !asks && !rest.endsWith("呢");
    }
  }

  private static final String START = "(?:^|但是|不过|可是|而且|然后|另外|还有)(?:嗯|呃|那么?|就是|其实|我们?|你们?|您)*";
  private static final String MAIN_CLAUSE =
      "[就那则请才都也]|(?<=..)(?<![我你他她]们|咱们)再|帮我|给我|替我|提醒|通知|告诉|叫我|麻烦|记得|直接|我[想要会]|吧$|的话..";
  private static final String ACTION =
      "[开关调改换删发放设加移转传存寄送拿带取退订写读念说讲翻打停锁清整拉升降切播记收交还给告分标算查看找做弄搬扔丢忘洗修装卸绑解导复备推提延连断静暂列排合撤拒扣骗偷盗封冻吃用挂缩压更恢重总显隐]|了$";

  /// A fragment of these kinds can answer a question.
  private static final List<Construction> SUBORDINATE =
      List.of(
          new Construction(START + "(因为|由于)", "所以|因此|导致|只[能好]|..我们?.{3,}了$|" + MAIN_CLAUSE),
          new Construction(
              START + "(等到?(?![一等下会于])|当(?![然前地天])|一旦|趁着?|为了|每次|每当)", "[后时候了]..|" + MAIN_CLAUSE),
          new Construction(START + "(根据|按照|依据|鉴于|考虑到|随着)", "[来就请帮给应该可要会能算办做推选排]|处理|[吧了]$"));

  private static final List<Construction> CONSTRUCTIONS =
      List.of(
          new Construction(
              START
                  + ".{0,4}?(如果|(?<![主只需重])要是|假如|假设|万一|倘若|既然|只要(?=.*(不|能|有|在|是|一[^个张份杯点间瓶碗件条下]))|除非|即使|就算|哪怕)",
              MAIN_CLAUSE),
          new Construction(START + "(即使|即便|就算|哪怕)", "[也都还仍]"),
          new Construction("虽然|尽管|虽说", "但|可是|不过|却|还是|仍|也"),
          new Construction("不但|不仅|不光", "而且|还|也|并且|更"),
          new Construction("与其", "不如"),
          new Construction("之所以", "因为|由于|是"),
          new Construction(START + "(无论|不管(?!了))", "都|也|总"),
          new Construction(START + ".{0,6}?(?<![删清解排消])除了", "还|都|也|其他|别的"),
          new Construction("要么", "要么|或者"),
          new Construction("(?<![一两几拖门])把(?![握手])", ACTION),
          new Construction("(?<![棉植])被(?![子套单窝动])", ACTION + "|[坏掉住走混误]"),
          new Construction("(?<![自服])从(?![来不没小头未])", "[到去往飞回至走来起出开转取扣删选找发寄拿搬查就都了]|一直"),
          new Construction(
              "(帮我|请|麻烦你?|想|要|替我)(给|跟|向)(?!我)", ACTION + "|商量|[报办付交充添租借选约聊谈问确订点买请道联沟汇反留捎准过挑选]"),
          new Construction(
              "(订|买|查|查询|找)(?![不得到])(一?下|[一两二三四\\d]?[张个趟班])?[^去到飞从]{0,8}(去|到|飞)(?=..)",
              "的.|票|班|车|机|高铁|路|酒店|店|时间|距离|攻略|[吧了]$"));

  private static final Pattern LAST_CLAUSE =
      pattern(".(但是|可是|不过|而且|因为|所以|只是|至于|然后|(?<=我)(?:觉得|感觉|认为|以为|怀疑|担心)(?=.{2}))(.{1,5})$");
  private static final Pattern PREDICATE =
      pattern(
          ACTION
              + "|[不没是有要想能在去来回到走吃喝睡住坐等付叫问听玩学试买选很太挺好贵远近大小多少快慢高低冷热忙累难行错坏急晚早长短新旧差贵疼痛饿困堵吧呢啊]|会(?![员议])|便宜|方便|喜欢|免费|可以|下雨|谢谢|麻烦|舒服|干净|漂亮|合适|重要|一样|生病|感冒|无聊|奇怪|一般|值得|划算|合理|满意|开心|害怕|紧张|孤独|恶心|头晕|有趣|简单|复杂|正常|安全|靠谱|都|也|还|更|最|应该|可能|挺|蛮|够|对|值|晕|烦|饱|渴");

  private static final Pattern OPEN_PHRASE = Phrasings.get("open phrase");
  private static final Pattern SETTING_END =
      pattern("(的话|的时候|之后|以后|之前|以前|的同时|之外|以外|的情况下|来说|而言|期间|的路上|的过程中|[完到]了?.{0,3}后)$");

  private ChineseClauses() {}

  static boolean lacksAPart(List<String> words, AssistantPrompt prompt) {
    String text = Words.join(words);
    String withoutNouns = withoutNouns(words);
    if (CONSTRUCTIONS.stream().anyMatch(construction -> construction.isOpenIn(withoutNouns))
        && !(prompt.asks() && text.matches("我?从.+"))) {
      return true;
    }
    if (contains(text, OPEN_PHRASE) || lastClauseLacksPredicate(withoutNouns)) {
      return true;
    }
    if (contains(text, SETTING_END)) {
      boolean afterthought = text.matches(".{4,}(如果|要是).+的话|.*[改调推延提放定排][到在成].*");
      return !afterthought && !(prompt.asks() && !text.endsWith("的话") && text.length() <= 8);
    }
    return !prompt.asks()
        && SUBORDINATE.stream().anyMatch(construction -> construction.isOpenIn(text));
  }

  /// 但是价格, 因为我的手机: a conjunction and a subject.
  private static boolean lastClauseLacksPredicate(String text) {
    Matcher clause = LAST_CLAUSE.matcher(text);
    return clause.find()
        && !contains(clause.group(2), PREDICATE)
        && !contains(clause.group(2), QUESTION);
  }

  /// The text with a blank for each noun that could be mistaken for a verb.
  private static String withoutNouns(List<String> words) {
    var text = new StringBuilder();
    for (int i = 0; i < words.size(); ) {
      int length = NOUNS.lengthAt(words, i);
      boolean verbToo =
          length > 0 && Words.join(words.subList(i, i + length)).matches("提醒|出发|退款|转账");
      boolean noun = length > 0 && (!verbToo || (i > 0 && words.get(i - 1).matches("[的个条把]")));
      text.append(noun ? "某物" : words.get(i));
      i += noun ? length : 1;
    }
    return text.toString();
  }
}
