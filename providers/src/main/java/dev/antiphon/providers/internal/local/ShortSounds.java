package dev.antiphon.providers.internal.local;

import ai.onnxruntime.OrtException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/// Corrects what Moonshine makes of a brief sound. It learned from read speech, so it hears
/// "mm-hmm" as "The helm" or "You", and a clipped "stop" as "Top".
///
/// Doubt alone changes nothing, since a misheard request is doubtful too, and must not be lost.
final class ShortSounds {
  /// Asks the model how likely the sound is to be these pieces of its vocabulary.
  interface Rescorer {
    double probability(List<String> pieces) throws OrtException;
  }

  /// A phrase, and the texts that it is mistaken for.
  private record NearMiss(String phrase, List<String> pieces, Pattern heardAs) {}

  private static final List<NearMiss> STOPS =
      List.of(
          new NearMiss("Stop.", List.of("▁Stop"), Pattern.compile("s?t[aeou]+([pb]+|mp)?|sop")),
          new NearMiss("Hold on.", List.of("▁Hold", "▁on"), Pattern.compile("\\w+le?d on")),
          new NearMiss("Shut up.", List.of("▁Sh", "ut", "▁up"), Pattern.compile("sh\\w+t up")));

  /// A stop wins if it is at least this likely, as a share of what was heard.
  private static final double CLOSE_SECOND = 0.2;

  private static final String HUM = "Mm-hmm.";
  private static final List<String> HUM_PIECES = List.of("▁M", "m", "-", "h", "mm");

  /// The model seldom writes a hum, so even this is far more than it gives to a word.
  private static final double LIKELY_HUM = 0.0006;

  /// Spellings of a hum that nobody gives as an answer: "The helm", "Minhem", "Wow, huh".
  private static final Pattern SPELLS_A_HUM =
      Pattern.compile(
          "(the|la|my|i'm) hel[lmp]e?|mahal|(and|wow) huh|m[aeiu]?[mn]?h[aeiu]l?m+|m+( m+)+");

  /// For those, the hum need be only this likely, as a share of what was heard.
  private static final double FAINT_HUM = 0.00002;

  /// Answers that are so nearly a hum that the sound cannot tell them from one.
  private static final Pattern HUMMING_ANSWER =
      Pattern.compile("me|mine|no|none|noon|nine|new|one");

  /// A second of sound, with the margins that [Passages] keeps.
  private static final int LONGEST_SAMPLES = 22_400;

  /// Words that the decoder is surer of than this are never taken for a hum.
  private static final double DOUBTFUL = 0.6;

  private static final double CERTAIN = 0.9;

  private ShortSounds() {}

  static String correct(Moonshine.Hypothesis heard, int samples, Rescorer sound)
      throws OrtException {
    String words = heard.text().toLowerCase(Locale.ROOT).replaceAll("[^\\w']+", " ").strip();
    if (samples > LONGEST_SAMPLES || words.isEmpty() || heard.confidence() >= CERTAIN) {
      return heard.text();
    }
    for (NearMiss stop : STOPS) {
      if (stop.heardAs.matcher(words).matches()
          && sound.probability(stop.pieces) >= CLOSE_SECOND * heard.confidence()) {
        return stop.phrase;
      }
    }
    if (heard.confidence() >= DOUBTFUL || HUMMING_ANSWER.matcher(words).matches()) {
      return heard.text();
    }
    double needed =
        SPELLS_A_HUM.matcher(words).matches() ? FAINT_HUM * heard.confidence() : LIKELY_HUM;
    return sound.probability(HUM_PIECES) >= needed ? HUM : heard.text();
  }
}
