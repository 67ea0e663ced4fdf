package dev.antiphon.turn.internal.language;

import dev.antiphon.turn.InterruptionClassifier;
import java.util.List;

/// Takes speech over the assistant for a new request, unless a rule finds a backchannel, a stop or
/// a correction. It never says `IGNORE`, since words do not show who spoke them.
final class LocalInterruption implements InterruptionClassifier {
  private static final Verdict BACKCHANNEL = verdict(Label.BACKCHANNEL, 0.97);
  private static final Verdict STOP = verdict(Label.STOP, 0.9);
  private static final Verdict CORRECTION = verdict(Label.CORRECTION, 0.9);
  private static final Verdict INTERRUPT = verdict(Label.INTERRUPT, 0.9);
  private static final Verdict UNCERTAIN = verdict(Label.UNCERTAIN, 0.5);

  /// A longer text is an interruption, whatever it says.
  private static final int LONGEST_TEXT = 300;

  @Override
  public boolean isInstant() {
    return true;
  }

  @Override
  public Verdict classify(Request request) {
    String text = request.transcript();
    if (text.length() > LONGEST_TEXT) {
      return INTERRUPT;
    }
    List<String> words = Words.of(text);
    if (words.isEmpty()) {
      return UNCERTAIN;
    }
    boolean stable = request.state().isStable();
    boolean asked = Words.hasQuestionMark(request.assistantText());
    PhraseRules.Match match = PhraseRules.match(text);
    if (match == PhraseRules.Match.AMBIGUOUS_STOP) {
      return stable ? STOP : UNCERTAIN;
    }
    if (match == PhraseRules.Match.STOP || StopPatterns.matches(words, asked)) {
      return STOP;
    }
    boolean isShort = ShortSounds.isShort(words, request.state());
    if (isShort && ShortSounds.soundsLikeStop(words)) {
      return stable ? STOP : UNCERTAIN;
    }
    if (match == PhraseRules.Match.BACKCHANNEL || BackchannelPatterns.matches(words)) {
      return !asked ? BACKCHANNEL : stable ? INTERRUPT : UNCERTAIN;
    }
    if (!stable && mayBecomeBackchannelOrStop(words, request)) {
      return UNCERTAIN;
    }
    if (isShort && !asked && !ShortSounds.carriesCue(words, request)) {
      return stable ? BACKCHANNEL : UNCERTAIN;
    }
    return CorrectionPatterns.corrects(words, Words.tail(request.assistantText(), LONGEST_TEXT))
        ? CORRECTION
        : INTERRUPT;
  }

  /// Whether a partial text may still end as a backchannel or a pure stop.
  private static boolean mayBecomeBackchannelOrStop(List<String> words, Request request) {
    return PhraseRules.couldBePhrase(request.transcript())
        || BackchannelPatterns.mayBegin(words)
        || (words.size() == 1 && !ShortSounds.carriesCue(words, request));
  }

  private static Verdict verdict(Label label, double confidence) {
    return new Verdict(label, confidence, LocalClassifiers.SOURCE);
  }
}
