package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Timers.NEVER;

import dev.antiphon.turn.internal.language.Echo;
import dev.antiphon.turn.internal.language.PhraseRules;
import org.jspecify.annotations.Nullable;

/// What the recogniser has said about one input.
final class Wording {
  private String text = "";
  private String own = "";
  private boolean hasWords;
  private PhraseRules.Match match = PhraseRules.Match.NONE;
  private @Nullable Boolean couldBeBackchannel;
  private int revision;
  private long revisedMillis;
  private long reportedMillis;
  private boolean hinted;
  private boolean isFinal;

  /// With a batch recogniser: whether there is speech that the text does not cover, and the first
  /// stop since its last report.
  private boolean behind;

  private long owedSinceMillis = NEVER;

  Wording(long openedMillis) {
    revisedMillis = openedMillis;
    reportedMillis = openedMillis;
  }

  /// Returns whether the text has changed. `played` is what the text may be an echo of.
  boolean revise(String revised, String played, long now) {
    reportedMillis = now;
    owedSinceMillis = NEVER;
    if (revised.equals(text)) {
      return false;
    }
    text = revised;
    own = (played.isEmpty() ? revised : Echo.remove(revised, played)).strip();
    hasWords = Texts.hasWords(own);
    match = hasWords ? PhraseRules.match(own) : PhraseRules.Match.NONE;
    couldBeBackchannel = null;
    revision++;
    revisedMillis = now;
    return true;
  }

  void hint(boolean endpoint, boolean speechActive) {
    hinted = endpoint;
    behind &= speechActive || !endpoint;
  }

  void markFinal() {
    isFinal = true;
    behind = false;
  }

  void speechStarted(boolean streams) {
    hinted = false;
    behind = !streams;
  }

  void speechStopped(long now) {
    owedSinceMillis = Math.min(owedSinceMillis, now);
  }

  /// As the recogniser wrote it.
  String text() {
    return text;
  }

  /// The text less any echo of the assistant.
  String own() {
    return own;
  }

  boolean hasWords() {
    return hasWords;
  }

  boolean isEcho() {
    return !hasWords && Texts.hasWords(text);
  }

  PhraseRules.Match match() {
    return match;
  }

  boolean couldBeBackchannel() {
    if (couldBeBackchannel == null) {
      couldBeBackchannel = PhraseRules.couldBeBackchannel(own);
    }
    return couldBeBackchannel;
  }

  boolean isStopPhrase() {
    return match == PhraseRules.Match.STOP || match == PhraseRules.Match.AMBIGUOUS_STOP;
  }

  int revision() {
    return revision;
  }

  long revisedMillis() {
    return revisedMillis;
  }

  /// How long the recogniser has gone on reporting the same text.
  long unchangedMillis() {
    return reportedMillis - revisedMillis;
  }

  long owedSinceMillis() {
    return owedSinceMillis;
  }

  boolean isHinted() {
    return hinted && !behind;
  }

  boolean isBehind() {
    return behind;
  }

  boolean isFinal() {
    return isFinal;
  }
}
