package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Timers.NEVER;

import dev.antiphon.turn.internal.language.EchoFilter;
import dev.antiphon.turn.internal.language.Languages;
import dev.antiphon.turn.internal.language.NoiseText;
import dev.antiphon.turn.internal.language.PhraseRules;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// What the recogniser has reported about one input.
final class InputText {
  private String text = "";
  private String withoutEcho = "";
  private boolean hasWords;
  private String language = "";
  private PhraseRules.Match match = PhraseRules.Match.NONE;
  private @Nullable Boolean couldBeBackchannel;
  private int revision;
  private long revisedMillis;
  private long reportedMillis;
  private boolean endpointed;
  private boolean isFinal;

  /// The latest text, if it was set aside as too long for the sound so far.
  String tooLong = "";

  /// With a batch recogniser: whether there is speech that the text does not cover yet, and when
  /// speech first stopped after the last report.
  private boolean lagsSpeech;

  private long awaitedSinceMillis = NEVER;

  InputText(long openedMillis) {
    revisedMillis = openedMillis;
    reportedMillis = openedMillis;
  }

  /// Returns whether the text has changed. `played` is what the text may be an echo of.
  ///
  /// @param echoing whether the reply under this input has been echoed already
  /// @param named the call's language; if it is empty, the latest `conversation` may show one
  boolean revise(
      String revised, String played, boolean echoing, String named, String conversation, long now) {
    reportedMillis = now;
    awaitedSinceMillis = NEVER;
    if (revised.equals(text)) {
      return false;
    }
    text = revised;
    withoutEcho =
        (played.isEmpty() ? revised : EchoFilter.remove(revised, played, echoing)).strip();
    hasWords = NoiseText.hasWords(withoutEcho);
    language = Languages.forPhrases(named, withoutEcho, List.of(), conversation);
    match = hasWords ? PhraseRules.match(withoutEcho, language) : PhraseRules.Match.NONE;
    couldBeBackchannel = null;
    revision++;
    revisedMillis = now;
    return true;
  }

  void noteEndpoint(boolean endpoint, boolean speechActive) {
    endpointed = endpoint;
    lagsSpeech &= speechActive || !endpoint;
  }

  void markFinal() {
    isFinal = true;
    lagsSpeech = false;
  }

  void speechStarted(boolean streams) {
    endpointed = false;
    lagsSpeech = !streams;
  }

  void speechStopped(long now) {
    awaitedSinceMillis = Math.min(awaitedSinceMillis, now);
  }

  /// As the recogniser wrote it, less what it wrote for noise.
  String text() {
    return text;
  }

  /// The text less any echo of the assistant.
  String withoutEcho() {
    return withoutEcho;
  }

  boolean hasWords() {
    return hasWords;
  }

  boolean isEcho() {
    return !hasWords && NoiseText.hasWords(text);
  }

  PhraseRules.Match match() {
    return match;
  }

  boolean couldBeBackchannel() {
    if (couldBeBackchannel == null) {
      couldBeBackchannel = PhraseRules.couldBeBackchannel(withoutEcho, language);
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

  long awaitedSinceMillis() {
    return awaitedSinceMillis;
  }

  boolean isEndpointed() {
    return endpointed && !lagsSpeech;
  }

  boolean lagsSpeech() {
    return lagsSpeech;
  }

  boolean isFinal() {
    return isFinal;
  }
}
