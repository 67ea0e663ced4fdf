package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.regex.Pattern;

/// Recognises stops, corrections and remarks that are worded too freely for [PhraseRules].
final class Intents {
  private static final Lexicon.File LISTS = Lexicon.read("intents.txt");
  private static final Lexicon APPROVAL = LISTS.get("approval");
  static final Lexicon CUES = LISTS.get("cue");
  private static final Lexicon REMARK = LISTS.get("remark");

  private static final String SPEAKING =
      "(talk|speak|read|explain|list|tell|say|continu|go(ing)? on|keep going|go(ing)? through|repeat|finish|hear|ramb|carry on)\\w*";
  private static final String THE_REPLY =
      "( (me|it|that|this|them|those|these|all|of|the|rest|whole|thing|list|any|more|anymore|further|anything|else|everything|out|to|details|options|about|explanation|answer|loud))*";

  private static final Pattern ASKS_FOR_SILENCE =
      Pattern.compile(
          "\\b(stop|quit|enough|no more|((i|you) )?(don't|do not)( (need|have|want) to| bother)?|no need to|needn't) "
              + SPEAKING
              + THE_REPLY
              + "( (about|the) \\w+( \\w+)?$)?"
              + """
              \\b|\\b((i )?don't (need|want)|(that's )?enough( of| with)?|(stop|pause) (the|that|this)(?= (explan|answer|list)))( (the|that|this|any|all))*\
               (rest|more|details|explanation|answer|list|information|info|that|this)\\b\
              |\\b(that's|that is) (all|plenty|it)( i (need|want)\\w*( to (know|hear))?)?\\b|\\b(i'm|we're|i am|we are) done\\b\
              |\\b(leave it|drop it|hold that thought|no more(?= thank| please|$)|say less|skip the rest|spare me|end it|give it a rest|be silent|stay quiet|stop the talking|too much talking)\\b( there| at that)?\
              |我?(别|不要|不用|不必|无需|甭|不需要|不想|停止|暂停)(再|继续|往下|接着|给我|跟我|你|一直)*\
              (说话|说|讲话|讲解|讲|念|读|播报|播放|播|介绍|解释|回答|继续|啰嗦|唠叨|吵|出声|听)(下去|这些|这个|那么多|这么多|[^了我你]{1,4}了$)?\
              |(说|讲|念)?到(这|此)[里儿]?(为止|就行|就好|就可以)?|(先|就)这样吧|先这样|[听说]够了|结束[吧了]|缓一[下缓]|等我[一两几][秒分]钟?|别烦我|少说两句|歇会儿?|保持安静|安静""");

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
          |\\b(i'm|i am) (on the phone|on a call|busy|driving|thinking|in a meeting|getting a call)|\\bsomeone('s| is) (at the door|calling|here)\
          |\\b(the|my) (phone|doorbell)('s| is) ringing|\\bi (already )?(know|knew|heard)( all)?( that| this| it)?|\\byou('re| are)? talk(ing)? too much|\\bi'll be right back\
          |我?(先|要|去|得|在)*(接|打)(个|一下)?电话|(有|来)(个)?电话|有人(敲门|来|找我)|让?我(先|再|自己)*(找找|找一?下|试试|试一下|查查|去?拿.{1,4}$|想想|想一[下想]|静静|静一静|看看?|考虑一下|记一下)|我?(现在)?(有点|在|要)(事|忙|开会|休息|睡觉)\
          |我?(已经|都)+(知道|明白|懂|清楚)|我(会|找到|弄好|搞定)了|太(吵|啰嗦|长)|烦死|(后面|剩下|下面|其他)的?|(?<!是)这[些个]|(等会|待会|回头|以后|一会)儿?再说""");

  private static final Pattern LETS_GO_ON =
      Pattern.compile(
          "\\b(no )*(sorry )?(don't mind me|i didn't say anything|tell me more|(you can )?(keep|continue|carry on) (talking|reading|explaining|going)|don't stop|right on|^yeah no(?= that makes| i get| i see| totally)|(i )?(didn't|never) (realize|realise|notice)d?|and then$)\\b|我?还?真不知道|然后呢|后来呢|不用管我|别管我|我没说话|我没(有)?问题");

  /// Made of a remark's words, yet a choice, a question or a greeting.
  private static final Pattern WANTS_SOMETHING =
      Pattern.compile(
          """
          \\b(would (like|love)|(?<!i )(get|do|make) (me|it|that|one|this|a)|see (it|you)|(that|this) one|like to\
          |(is|was|does|do|would|will) (that|this|it|you) \\w+|too (much|easy|simple))\\b\
          |[那这你您我]个?呢|[你您]好|[就是][这那]个""");

  private static final Pattern CORRECTS =
      Pattern.compile(
          """
          \\bi (said|meant|mean|asked (for|about)|told you|was (asking|talking) about|(didn't|did not|never) (say|said|mean|ask|order|book|want)|misspoke|(booked|ordered|wanted|picked|chose|requested) (the|an?|it|\\w+day))\\b\
          |\\b(i|we)('ve)? (already (cancel|paid|chang|did|mov|return)\\w*|(cancel|paid|chang|mov|return)\\w* .*\\balready|no longer|don't .*\\bany ?more)\\b\
          |\\b(that's|that is|it's|it is|this is|you're|you are|that was) (not(?! bad)|wrong|incorrect|mistaken|the wrong|the old|my old|outdated)\\b|\\b(that|it) (isn't|can't be|should(?! i| we))\\b\
          |(?<!what's |is |went |something )\\bwrong\\b|\\b(misheard|misunderstood|mixed up|my mistake|a mistake|correction|other way a?round|got (it|that) backwards)\\b\
          |\\b(should be|should have been|supposed to be|make (that|it) (?!quick|louder|short|fast)|(change|switch) (that|it) to|rather than|instead of)\\b\
          |不是(?!很|太|特别|吧|吗)(?<!是不是)|(?<!对)不对|不对不对|(?<![没不])错了|[说听搞弄记写看理解]错|[说弄搞写记][反混]了|有误|不正确|不准确?|误[会解]|不符|对不上|[那这]是.{0,2}(以前|之前|原来|旧|老|上次)的?|^不(?<verb>[在去要叫姓]).{1,6}\\k<verb>|我(刚才|刚刚|明明)?([说指问]的(?!这|那)|.{1,2}的是)|口误|已经(取消|注销|过期|停用|不用|退|改|换|搬)|(?<same>[姓叫在去要是住]).{1,4}不\\k<same>|我是[说问指]|我(可|又|并|从来)?没(有)?(说|让|要|问|订)|应该(是|在|[退寄送发]到)|其实是|更正|纠正|[改换][成为到]|改一下""");

  /// Denies a thing, unlike "I'm not sure" and "why not".
  private static final Pattern CONTRASTS =
      Pattern.compile(
          "(?<!\\b(why|or|do|does|did|can|could|will|would|should|if)) ?\\bnot (?!sure|now|really|yet|so|too|very|that i|interested|bad|follow|understand|hear|clear|working|going|able)\\w");

  private static final Pattern DENIES =
      Pattern.compile(
          "^((oh|um|uh|wait|sorry|hold on|hang on|stop|hmm) )*(no|nope|nah|uh uh)\\b(?! (thanks|thank|problem|worries|way|idea))|^[哎啊哦等下]*(不(不|$)|没有我)");
  private static final Pattern RETRACTS =
      Pattern.compile("\\b(actually|sorry|instead|wait|oops)\\b|^[哎啊哦等一下]*(是|其实|抱歉|不好意思)(?!不|吗|否)");

  private static final Pattern STATEMENT =
      Pattern.compile(
          "\\b(it's|is|are|was|i'm|we're|that's|instead|live|moved|\\w+day|tomorrow)\\b|\\d|是");

  private static final Pattern REQUESTS =
      Pattern.compile(
          """
          \\b((can|could|would|will|do|did|are) you|(can|could|do|should) (i|we)|is (it|there|that)|does (it|that)|what(?! i)|why|how|when|where|who|which\
          |also|as well|by the way|another|one more|forget|never mind|tell me|show me|remind me|i have a question|let's|play|louder|slow down|repeat)\\b\
          |[吗呢]$|什么|怎么|如何|多[少久远]|哪|几|谁|(?<asked>.)[不没]\\k<asked>(?<!不不不)|顺便|另外|还有|对了|再|换个|帮我""");

  /// Another language, voice or subject is a new requirement, however it is worded.
  private static final Pattern REDIRECTS =
      Pattern.compile(
          "^(\\w+ ){0,2}(why|what(?! i)|how|when|where|who)\\b|\\b(forget|never mind|by the way)\\b|能.*吗$|为什么|顺便|话题|[英中][文语]");

  private Intents() {}

  /// Whether the text asks for silence and for nothing else.
  static boolean onlyStops(List<String> words, boolean asked) {
    String text = Words.join(words);
    String marked = ASKS_FOR_SILENCE.matcher(text).replaceAll(" stop ");
    if (!asked) {
      marked = STOPS_OR_ANSWERS.matcher(marked).replaceAll(" stop ");
    }
    return switch (PhraseRules.match(EXCUSE.matcher(marked).replaceAll(" "))) {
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
        && Words.weight(lead) <= 2
        && lead.stream().noneMatch(word -> Numbers.isNumber(word) || English.isVerb(word))
        && !CUES.occursIn(lead)
        && !Words.join(lead).matches(".*[不别钱量叫让他她].*");
  }

  /// Whether the text only approves, or asks the assistant to go on.
  static boolean onlyListens(List<String> words) {
    List<String> rest = Words.of(LETS_GO_ON.matcher(Words.join(words)).replaceAll(" okay "));
    boolean asks = English.isAuxiliary(firstOf(rest)) && !rest.contains("stop");
    return !asks
        && APPROVAL.occursIn(rest)
        && beginsRemark(rest)
        && !WANTS_SOMETHING.matcher(Words.join(rest)).find();
  }

  /// Whether every word is one that a remark of approval may hold.
  static boolean beginsRemark(List<String> words) {
    var lists = List.of(APPROVAL, REMARK, PhraseRules.BACKCHANNELS);
    return Lexicon.covered(words, lists)[words.size()];
  }

  /// Whether the text fixes something that the assistant has said or assumed.
  static boolean corrects(List<String> words, String assistantText) {
    String text = Words.join(words);
    if (REDIRECTS.matcher(text).find()) {
      return false;
    }
    if (CORRECTS.matcher(text).find()) {
      return true;
    }
    if (REQUESTS.matcher(text).find()
        || English.isAuxiliary(firstOf(PhraseRules.afterPhrases(words)))) {
      return false;
    }
    boolean answers = Words.hasQuestionMark(assistantText);
    return CONTRASTS.matcher(text).find()
        || (DENIES.matcher(text).find() && !(answers && PhraseRules.afterPhrases(words).isEmpty()))
        || (RETRACTS.matcher(text).find() && statesAFact(text))
        || (!answers && Facts.conflict(words, Words.of(assistantText)));
  }

  private static String firstOf(List<String> words) {
    return words.isEmpty() ? "" : words.getFirst();
  }

  private static boolean statesAFact(String text) {
    return STATEMENT.matcher(text).find() && !text.matches(".*\\b(i'm (sorry|not)|too)\\b.*");
  }
}
