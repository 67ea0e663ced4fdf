package dev.antiphon.media;

/// Turns each route of text into an audio channel with the same id, in the order of the text.
public interface Synthesizer extends Transformer {

  /// This synthesiser set to what a client asked for, or itself if it has no such choice.
  ///
  /// @param voice the client's name for the voice, or empty for the configured one
  /// @param speed from 0.25 to 1.5, where 1 is normal
  default Synthesizer withVoice(String voice, double speed) {
    return this;
  }
}
