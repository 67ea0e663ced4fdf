package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.regex.Pattern;

/// Recognises a backchannel that is worded too freely for [PhraseRules].
final class BackchannelPatterns {
  private static final WordList APPROVAL = RequestPatterns.LISTS.get("approval");
  private static final WordList REMARK = RequestPatterns.LISTS.get("remark");

  private static final Pattern SAYS_GO_ON =
      Pattern.compile(
          "\\b(no )*(sorry )?(don't mind me|i didn't say anything|tell me more|(you can )?(keep|continue|carry on) (talking|reading|explaining|going)|don't stop|right on|^yeah no(?= that makes| i get| i see| totally)|(i )?(didn't|never) (realize|realise|notice)d?|and then$)\\b|\\b(i (had no idea|never knew)|news to me)( about)?( that)?\\b|我?[还都]?真不知道|我(以前|之前)?[还都]不知道|[挺蛮](?![贵远慢晚早吵难急想饿冷热累疼麻担差不])[^的了啊吧]{1,2}的?$|[还竟居]然?(有|能)(这种事|这回事|这样)|然后呢|后来呢|不用管我|别管我|我没说话|我没(有)?问题");

  /// Made of a remark's words, yet a choice, a question or a greeting.
  private static final Pattern WANTS_SOMETHING =
      Pattern.compile(
          """
          \\b(would (like|love)|(?<!i )(get|do|make) (me|it|that|one|this|a)|see (it|you)|(that|this) one|like to\
          |(is|was|does|do|would|will) (that|this|it|you) \\w+|too (much|easy|simple)|^an? (?!good (point|idea))\\w+ \\w+)\\b\
          |[那这你您我]个?呢|[你您]好|[就是][这那]个(?!理)|(简单|详细|清楚|专业|具体|慢|快)一?点|[说讲]得?(简单|详细|清楚)(一?点|一些|些)|(详细|简单)地?[说讲]|说说|讲讲|^[你请]*[说讲](清楚|明白)$|[来说讲听]一?[个点]|(?<!我)记[一得好].*[下吧]|(?<![我是对])[你您]记|过来|多[说讲]|^和""");

  private BackchannelPatterns() {}

  /// Whether the text only approves, or asks the assistant to go on.
  static boolean matches(List<String> words) {
    List<String> rest = Words.of(SAYS_GO_ON.matcher(Words.join(words)).replaceAll(" okay "));
    boolean asks = English.isAuxiliary(new Clause(rest).at(0)) && !rest.contains("stop");
    return !asks
        && APPROVAL.occursIn(rest)
        && mayBegin(rest)
        && !WANTS_SOMETHING.matcher(Words.join(rest)).find();
  }

  /// Whether every word is one that a remark of approval may hold.
  static boolean mayBegin(List<String> words) {
    var lists = List.of(APPROVAL, REMARK, PhraseRules.BACKCHANNELS);
    return WordList.covered(words, lists)[words.size()];
  }
}
