package dev.antiphon.internal.audio.in;

import dev.antiphon.internal.call.Samples;
import java.time.Duration;

/// How speech is told from silence.
///
/// @param threshold the probability from which a window counts as speech
/// @param prefixMillis how much audio before the onset goes to the recogniser
/// @param silenceMillis how much silence ends speech
public record GateSettings(double threshold, int prefixMillis, int silenceMillis) {
  /// For a call whose client leaves the detection of turns to the server.
  public static GateSettings withSilence(Duration silence) {
    return new GateSettings(0.5, 300, (int) silence.toMillis());
  }

  int prefixSamples() {
    return prefixMillis * Samples.PER_MILLI;
  }
}
