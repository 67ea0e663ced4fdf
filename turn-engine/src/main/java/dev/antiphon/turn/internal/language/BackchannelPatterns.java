package dev.antiphon.turn.internal.language;

import java.util.List;
import java.util.regex.Pattern;

/// Recognises a backchannel that is worded too freely for [PhraseRules].
final class BackchannelPatterns {
  private static final WordList APPROVAL = RequestPatterns.LISTS.get("approval");
  private static final WordList REMARK = RequestPatterns.LISTS.get("remark");

  private static final Pattern SAYS_GO_ON = Phrasings.get("says go on");
  private static final Pattern WANTS_SOMETHING = Phrasings.get("wants something");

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
    return WordList.covers(words, lists);
  }
}
