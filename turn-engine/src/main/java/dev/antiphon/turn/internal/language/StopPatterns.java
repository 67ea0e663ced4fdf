package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.regex.Pattern;

/// Recognises a request for silence that is worded too freely for [PhraseRules].
final class StopPatterns {
  private static final String SPEAKING =
      "(talk|speak|read|explain|list|tell|say|continu|go(ing)? on|keep going|go(ing)? through|repeat|finish|hear|ramb|carry on)\\w*";
  private static final String THE_REPLY =
      "( (me|it|that|this|them|those|these|all|of|the|rest|whole|thing|list|any|more|anymore|further|anything|else|everything|out|to|details|options|about|explanation|answer|loud))*";

  private static final Pattern ASKS_FOR_SILENCE =
      Pattern.compile(
          "\\b(stop|quit|enough|no more|((i|you) )?(don't|do not)(?! say$)( (need|have|want) to| bother)?|no need to|needn't) "
              + SPEAKING
              + THE_REPLY
              + "( (about|the) \\w+( \\w+)?$)?"
              + """
              \\b|\\b((i )?don't (need|want)|(that's )?enough( of| with)?|(stop|pause) (the|that|this)(?= (explan|answer|list)))( (the|that|this|any|all))*\
               (rest|more|details|explanation|answer|list|information|info|that|this)\\b\
              |\\b(that's|that is) (all|plenty|it)( i (need|want)\\w*( to (know|hear))?)?\\b|\\b(i'm|we're|i am|we are) done( listening| here| with (this|that))?\\b|\\b(let me|i'm going to|i'll|i have to|i'm gonna) stop you\\b\
              |\\b(stop|pause|end|cut) (the|this|your) (audio|playback|voice|speech|reading|chatter|lecture|message|story)\\b\
              |\\b((we can|let's|you can) (leave it|end it|end|finish|wrap it up)|cut it|(pause|stop|end) (that|this)$|^end$|skip it(?= never mind)|time ?out|^mute( yourself)?|be still|shut your mouth|not another word|take a break|(that's )?more than enough|stay silent|leave me alone|go away|leave it|drop it|hold that thought|no more(?= thank| please|$)|say less|skip the rest|spare me|end it|give it a rest|be silent|stay quiet|stop the talking|too much talking)\\b( there| at that)?\
              |我?(别|不要|不用|不必|无需|甭|不需要|不想|停止|暂停)(再|继续|往下|接着|给我|跟我|你|一直|急着|多|老是?|全部?|都|一个个|一一|挨个|详细|这么|那么|反复)*\
              (说话|说|讲话|讲解|讲|念|读|播报|播放|播|介绍|解释|回答|继续|啰嗦|唠叨|重复|废话|叨叨|推荐|插嘴|吭声|吵|出声|听)(下去|这些|这个|那么多|这么多|[^了我你]{1,4}了$)?\
              |(说|讲|念)?到(这|此)(?![里儿]?[我都还])[里儿]?(为止|就行|就好|就可以)?|(先|就)这样吧|先这样|[听说]够了|结束([吧了]|$)|缓一[下缓]|等我[一两几][秒分]钟?|别烦我|把嘴闭上|^静音|让我静一?静|消停[点会]儿?|休息一[下会]|别打扰我|你?怎么还在说|有完没完|(这些|这么多)就够了|少说两句|歇会儿?|保持安静|(能|可以)先?(暂停|停|安静|别说|不说|闭嘴|打住|等)(一?下|一?会儿?|一?点|话|来)*了?[吗么]|不(说|讲|聊|念|听)了|我?(已经|都)?听[够烦腻]了|(安静|等|停|歇)我?(一?会儿?|片刻|[一两几][秒分]钟?)|给我(一点|[一两几]分钟)(时间)?|安静""");

  /// After a question these answer it.
  private static final Pattern STOPS_OR_ANSWERS =
      Pattern.compile("\\b(cancel( that)?|no need|not now)\\b|就这些|可以了|行了|不需要了|不用了");

  /// Why the user wants silence, which asks for nothing.
  private static final Pattern EXCUSE =
      Pattern.compile(
          """
          \\b(let me|i need to|i have to|i've got to|i'm trying to|i gotta) (think|go|concentrate|focus|(take|get|answer) (this|a|the)( call| door| phone)?|write (that|this|it) down|(grab|get|find) a pen)\\b\
          |\\b(let me|while i|i need to|i have to|i'm going to|i'll) (just )?(find|look( for)?|grab|try|do|read|check|get|see)( it| that| this| something| first)*$\
          |\\b(let me|while i) (find|grab|get) (my|the|a) \\w+|\\bi('ve)? (got|found|have|did) it|\\bi('m| am) (good|fine|all set)\
          |\\b(to|so i can|while i) (think|decide|check|concentrate|catch up)$|\\b(sorry to interrupt|if you don't mind|for (a|one) (little )?(second|moment|minute|bit|while))\
          |\\b(i'm|i am) (on the phone|on a call|busy|driving|thinking|in a meeting|getting a call)|\\bsomeone('s| is) (at the door|calling|here)\
          |\\b(the|my) (phone|doorbell)('s| is) ringing|\\bi (already )?(know|knew|heard)( all)?( that| this| it)?|\\byou('re| are)? talk(ing)? too much|\\bi'll be right back\
          |我?(先|要|去|得|在)*(接|打)(个|一下)?电话|(有|来)(个)?电话|有人(敲门|来|找我)|我?打断一下|(想想|想一下|考虑一下|缓缓)$|让?我(先|再|自己)*(找找|找一?下|试试|试一下|查查|去?拿.{1,4}$|想想|想一[下想]|静静|静一静|看看?|考虑一下|记一下)|我?(现在)?(有点|在|要)(事|忙|开会|开车|吃饭|工作|上课|休息|睡觉)\
          |我?(已经|都)+(知道|明白|懂|清楚)|我(会|找到|弄好|搞定)了|太(吵|啰嗦|长)|烦死|(后面|剩下|下面|其他)的?|(?<!是)这[些个]|(等会|待会|回头|以后|一会)儿?再说""");

  /// A disturbance on the user's side, or an errand: "the kids are yelling", 我找下眼镜.
  private static final Pattern DISTRACTION =
      Pattern.compile(
          """
          \\b((the|my|our) )?(kids?|baby|dog|cat|son|daughter|wife|husband|boss|mom|mum|dad|someone|somebody|people)('s| is| are)\
           (sleeping|asleep|crying|yelling|screaming|barking|calling|talking|knocking|here|trying to sleep)( to me| me)?$\
          |\\b(i'm|i am) (just |still )?(looking for|getting|grabbing|finding) (my \\w+|a pen|some paper)$\
          |\\b(i've got|i have|there's|i'm getting) (a|another) (phone )?call( coming in)?$|\\bthere's someone at the door\
          |\\b(you're|you are) (giving me a headache|annoying( me)?|boring me)|\\bi can't (think|concentrate)|\\bi('ll| will) (ask|call|come|read|check|look)( back| again| it)? (later|myself)\
          |我?(孩子|宝宝|小孩|家人|老板|领导|同事|别人|有人)(在|正在|要)?(哭|闹|睡觉?|睡着|叫我|找我|给我打电话|过来|跟我说话|按门铃)\
          |我(这边)?(来|有个?)电话(进来)?|(电话|门铃|手机)响|我(先|去)*(找|拿|取|开|倒|喝|上)(一?下|个|支|[杯口]).{1,3}$|吵死|好吵|好烦|头[疼痛]|我自己(看|来|查)|(?<=嘘)小点?声点?""");

  private StopPatterns() {}

  /// Whether the text asks for silence and for nothing else.
  static boolean matches(List<String> words, boolean asked) {
    String text = Words.join(words);
    String marked = ASKS_FOR_SILENCE.matcher(text).replaceAll(" stop ");
    if (!asked) {
      marked = STOPS_OR_ANSWERS.matcher(marked).replaceAll(" stop ");
    }
    String rest = EXCUSE.matcher(DISTRACTION.matcher(marked).replaceAll(" ")).replaceAll(" ");
    return switch (PhraseRules.match(rest)) {
      case STOP, AMBIGUOUS_STOP -> true;
      case NONE -> !asked && endsInAStop(words);
      case BACKCHANNEL -> false;
    };
  }

  /// "Dude, shut up", 求你别说了: a word or two that ask for nothing, and then a clear stop.
  private static boolean endsInAStop(List<String> words) {
    int length = PhraseRules.STOPS.lengthAtEnd(words);
    List<String> lead = words.subList(0, words.size() - length);
    return length > 0
        && Words.englishLength(lead) <= 2
        && lead.stream().noneMatch(word -> NumberWords.isNumber(word) || English.isVerb(word))
        && !RequestPatterns.CUES.occursIn(lead)
        && !Words.join(lead).matches(".*[不别钱量叫让他她].*");
  }
}
