package dev.antiphon.providers.internal.session;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Synthesizer;

/// One call's use of a synthesiser, in one voice. It lasts until its scope ends, so it may hold a
/// connection. One that holds none can serve every call.
///
/// **Threads.** Several sentences may be spoken at once, each on the thread that asks for it.
@FunctionalInterface
public interface SynthesisSession {
  /// The longest sentence that a call asks for. Every provider takes one of this length.
  int MAX_SENTENCE_CHARS = 300;

  /// The failure of a sentence that was spoken with no audio.
  Failure NO_AUDIO =
      Failure.of(Failure.Kind.EMPTY, "no_audio", "The synthesiser returned no audio");

  /// Opens a session without waiting for a connection. A user's own synthesiser gets one
  /// `transform` for each sentence.
  static SynthesisSession open(Synthesizer synthesizer, Scope call) {
    return synthesizer instanceof Provider own
        ? own.openSession(call)
        : new TransformerSynthesis(synthesizer);
  }

  /// Speaks one sentence, and returns when all its audio is out. The call decides on retries.
  ///
  /// @param attempt ends with this request; to cancel it, the thread is also interrupted
  /// @throws StreamException if it fails; [Failure#of(Throwable)] says how
  void speak(String sentence, Scope attempt, AudioOut out) throws InterruptedException;

  /// Takes a sentence's speech as it arrives, from one thread at a time, without blocking.
  @FunctionalInterface
  interface AudioOut {
    /// Audio in one format, cut anywhere. It keeps the array, and throws a [StreamException], for
    /// the session to let pass, if it can take no more.
    void audio(AudioFormat format, byte[] bytes);

    /// The next word, and when it ends, from the start of the sentence's audio. Only some providers
    /// say.
    default void word(String text, long endMillis) {}
  }

  /// A session finds nothing to pronounce in a sentence, which is skipped.
  final class NothingToSay extends RuntimeException {}

  /// A synthesiser that has sessions of its own. It is a class so that a public synthesiser gains
  /// no public method.
  abstract class Provider implements Synthesizer {
    protected abstract SynthesisSession openSession(Scope call);
  }
}
