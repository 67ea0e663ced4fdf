package dev.antiphon.turn.internal.language;

import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.internal.language.PhraseRules.Match;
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
    boolean asked = QuestionMarks.occurIn(request.assistantText());
    String named = request.state().language();
    String language = Languages.of(named, text, request.history(), request.assistantText());
    boolean hasRules = Languages.hasRules(language);
    // Other languages are not guessed at: the exact rules, which also see the sentence that is
    // playing, have had their turn.
    String shown = Languages.forPhrases(named, text, request.history(), request.assistantText());
    Match match = PhraseRules.match(text, shown.isEmpty() ? "en" : shown);
    if (match == Match.AMBIGUOUS_STOP) {
      return stable ? STOP : UNCERTAIN;
    }
    if (match == Match.STOP || (hasRules && StopPatterns.matches(words, asked))) {
      return STOP;
    }
    if (match == Match.BACKCHANNEL || (hasRules && BackchannelPatterns.matches(words))) {
      return !asked ? BACKCHANNEL : stable ? INTERRUPT : UNCERTAIN;
    }
    if (!stable && mayBecomeBackchannelOrStop(text, words, language)) {
      return UNCERTAIN;
    }
    return hasRules
            && CorrectionPatterns.corrects(words, Words.tail(request.assistantText(), LONGEST_TEXT))
        ? CORRECTION
        : INTERRUPT;
  }

  /// Whether a partial text may still end as a backchannel or a pure stop.
  private static boolean mayBecomeBackchannelOrStop(
      String text, List<String> words, String language) {
    return PhraseRules.couldBePhrase(text, language)
        || (Languages.hasRules(language) && BackchannelPatterns.mayBegin(words))
        || (words.size() == 1 && !RequestPatterns.CUES.occursIn(words));
  }

  private static Verdict verdict(Label label, double confidence) {
    return new Verdict(label, confidence, LocalClassifiers.SOURCE);
  }
}
