package dev.antiphon.providers.internal.session;

import dev.antiphon.media.Scope;
import dev.antiphon.media.Synthesizer;

/// One call's use of a synthesiser, in one voice. It lasts until its scope ends, so it may hold a
/// connection.
public interface SynthesisSession {
  /// The longest sentence that a call asks for. Every provider takes one of this length.
  int MAX_SENTENCE_CHARS = 300;

  /// Opens a session without waiting for a connection. A user's own synthesiser gets one
  /// `transform` for each message.
  static SynthesisSession open(Synthesizer synthesizer, Scope call) {
    return synthesizer instanceof Provider own
        ? own.openSession(call)
        : (id, attempt) -> new TransformerSynthesis(synthesizer, id, attempt);
  }

  /// Starts one message, and returns at once.
  ///
  /// @param id names the message
  /// @param attempt closing it cancels the synthesis, and fails a reader that waits for speech
  Synthesis start(String id, Scope attempt);

  /// One message being spoken. One thread gives it sentences, which never blocks, and one reads its
  /// speech.
  interface Synthesis {
    /// Adds a sentence as it is to be spoken. Only a few may be ahead of the speech that was read.
    void say(String sentence);

    /// No more sentences will come.
    void end();

    SpeechStream speech();
  }

  /// A synthesiser that has sessions of its own. It is a class so that a public synthesiser gains
  /// no public method.
  abstract class Provider implements Synthesizer {
    protected abstract SynthesisSession openSession(Scope call);
  }
}
