package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.regex.Pattern;

/// Tells a correction of the assistant from a new request. Either takes the floor.
final class CorrectionPatterns {
  private static final Pattern CORRECTS =
      Pattern.compile(
          """
          \\bi (said|meant|mean|asked (for|about)|told you|was (asking|talking) about|(didn't|did not|never) (say|said|mean|ask|order|book|want)|misspoke|(booked|ordered|wanted|picked|chose|requested) (the|an?|it|\\w+day))\\b\
          |\\b(i|we)('ve)? (already (cancel|paid|chang|did|mov|return)\\w*|(cancel|paid|chang|mov|return)\\w* .*\\balready|no longer|don't .*\\bany ?more)\\b\
          |\\b(that's|that is|it's|it is|this is|you're|you are|that was) (not(?! bad)|wrong|incorrect|mistaken|the wrong|the old|my old|outdated)\\b|\\b(that|it) (isn't|can't be|should(?! i| we))\\b\
          |(?<!what's |is |went |something )\\bwrong\\b|\\b(misheard|misunderstood|mixed up|my mistake|a mistake|correction|other way a?round|got (it|that) backwards)\\b\
          |\\b(should be|should have been|supposed to be|make (that|it(?= (a |an |for )?(\\d|two|three|four|five|six|seven|eight|nine|ten|\\w+day|tomorrow|large|small|medium)))|(change|switch) (that|it) to|rather than|instead of)\\b\
          |不是(?!很|太|特别|吧|吗)(?<!是不是)|(?<!对)不对|不对不对|(?<![没不])错了|[说听搞弄记写看理解放发打选点订拿认找寄填算念读按输叫]错|[说弄搞写记][反混]了|有误|不正确|不准确?|误[会解]|不符|对不上|[那这]是.{0,2}(以前|之前|原来|旧|老|上次)的?|^不(?<verb>[在去要叫姓]).{1,6}\\k<verb>|我(刚才|刚刚|明明)?([说指问]的(?!这|那)|.{1,2}的是)|口误|已经(取消|注销|过期|停用|不用|退|改|换|搬)|(?<same>[姓叫在去要是住]).{1,4}不\\k<same>|我是[说问指想要]|我(可|又|并|从来)?没(有)?(说|让|要|问|订)|应该(是|在|[按用]|[退寄送发]到)|其实是|更正|纠正|[改换][成为到]|改一下""");

  /// Denies a thing, unlike "I'm not sure" and "why not".
  private static final Pattern CONTRASTS =
      Pattern.compile(
          "(?<!\\b(why|or|do|does|did|can|could|will|would|should|if)) ?\\bnot (?!(sure|now|really|yet|so|too|very|that i|happy|satisfied|ready|done|finished)\\b|interested|bad|follow|understand|hear|clear|working|going|able)\\w");

  private static final Pattern DENIES =
      Pattern.compile(
          "^((oh|um|uh|wait|sorry|hold on|hang on|stop|hmm) )*(no|nope|nah|uh uh)\\b(?! (thanks|thank|problem|worries|way|idea))|^[哎啊哦等下]*(不(不|$|(?![好用要行能会知懂明太想必需过如然管错客喜够清着了说看听去提急]))|没有[我啊呀])");
  private static final Pattern RETRACTS =
      Pattern.compile("\\b(actually|sorry|instead|wait|oops)\\b|^[哎啊哦等一下]*(是|其实|抱歉|不好意思)(?!不|吗|否)");

  private static final Pattern STATEMENT =
      Pattern.compile(
          "\\b(it's|is|are|was|i'm|we're|that's|instead|live|moved|\\w+day|tomorrow)\\b|\\d|是");

  /// Another language, voice or subject is a new requirement, however it is worded.
  private static final Pattern REDIRECTS =
      Pattern.compile(
          "^(\\w+ ){0,2}(why|what(?! i)|how|when|where|who)\\b|\\b(forget|never mind|by the way)\\b|能.*吗$|为什么|顺便|话题|[英中][文语]");

  private static final Pattern DENIES_THEN_RESTATES = Pattern.compile("我[说要]的是|不是.+是");

  /// Says what a thing is, or what the user chose: "he's my brother", 我点的金枪鱼.
  private static final Pattern IDENTIFIES =
      Pattern.compile(
          """
          ^(it's|it is|it was|he's|she's|they're|mine's|mine is|that's (my|the|a)|there's only|(i'm|we're|i am|we are) (an?|on|in|at|from|the|\\w+ing from))\\b\
          |^(i|we)('ve)? (only |just )?(ordered|booked|paid|asked|chose|picked|bought|signed up|moved|live|use|have an?(?! (\\w*card|coupon|voucher|code|pass|idea))|requested|wanted)\\b\
          |\\b(is|\\w+'s) (fine|okay|ok) it's\\b|^the (other )?one (in|on|at|from|by|with)\\b|^(i|we|it) (did|do|does) (?!not)\\w|^\\w+ (with|without) an? [a-z]$|\\b(name's|name is|spelled|spelt)\\b\
          |^(我|我们|我家|我的|他|她|它|这|那)?(明明|其实|才|就)?(是|姓)|^我们?(叫|只要|只是|住)|^我们?(明明|当时|之前)?[点订定买用选约签办要付填找]的\
          |^我.{0,3}(已经|早就|根本没|从来没|并没)|^[别不]要?(?<verb>.).{1,5}\\k<verb>|^要.{1,4}不要|没(问题|坏|事)是|了只是|^[^不还就但可要于]{1,5}的?是(?![不否])..|^改[^天变进]|^我(让|叫)你.+的$|^我.{1,2}[了过][呀啊]|^.{1,4}那个.{0,3}$|(?<char>.)的\\k<char>$""");

  /// A fragment with no verb, up to this long, may replace something that the assistant said.
  private static final int LONGEST_FRAGMENT = 4;

  private CorrectionPatterns() {}

  /// Whether the text fixes something that the assistant has said or assumed.
  static boolean corrects(List<String> words, String assistantText) {
    String text = Words.join(words);
    if (REDIRECTS.matcher(text).find() && !DENIES_THEN_RESTATES.matcher(text).find()) {
      return false;
    }
    if (CORRECTS.matcher(text).find()) {
      return true;
    }
    if (RequestPatterns.asks(words)) {
      return false;
    }
    boolean answers = Words.hasQuestionMark(assistantText);
    if (CONTRASTS.matcher(text).find()
        || (DENIES.matcher(text).find() && !(answers && PhraseRules.afterPhrases(words).isEmpty()))
        || (RETRACTS.matcher(text).find() && (statesAFact(text) || isFragment(words)))) {
      return true;
    }
    return !answers && !RequestPatterns.orders(words) && replaces(words, Words.of(assistantText));
  }

  /// Whether a statement with no word of denial still puts one fact in the place of another.
  private static boolean replaces(List<String> words, List<String> assistant) {
    List<String> rest = RequestPatterns.afterLead(words);
    if (FactConflicts.conflict(words, assistant)) {
      return true;
    }
    if (assistant.isEmpty() || rest.isEmpty() || RequestPatterns.wishes(words)) {
      return false;
    }
    return IDENTIFIES.matcher(Words.join(rest)).find()
        || (isFragment(words) && FactConflicts.varies(rest, assistant));
  }

  private static boolean isFragment(List<String> words) {
    List<String> rest = RequestPatterns.afterLead(words);
    return !rest.isEmpty()
        && Words.englishLength(rest) <= LONGEST_FRAGMENT
        && !new Clause(rest).hasVerb()
        && !RequestPatterns.orders(words)
        && !RequestPatterns.wishes(words)
        && !RequestPatterns.CUES.isAll(rest);
  }

  private static boolean statesAFact(String text) {
    return STATEMENT.matcher(text).find() && !text.matches(".*\\b(i'm (sorry|not)|too)\\b.*");
  }
}
