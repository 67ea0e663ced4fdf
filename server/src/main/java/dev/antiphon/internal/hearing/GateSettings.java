package dev.antiphon.internal.hearing;

/// How speech is told from silence.
///
/// @param threshold the probability from which a window counts as speech
/// @param prefixMillis how much audio before the onset goes to the recogniser
/// @param silenceMillis how much silence ends speech
public record GateSettings(double threshold, int prefixMillis, int silenceMillis) {
  int prefixSamples() {
    return prefixMillis * Tape.SAMPLES_PER_MILLI;
  }
}
