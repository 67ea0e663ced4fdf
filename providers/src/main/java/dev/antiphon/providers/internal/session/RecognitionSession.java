package dev.antiphon.providers.internal.session;

import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Scope;

/// One call's use of a recogniser. It lasts until its scope ends, so it may hold a connection.
///
/// **Threads.** Several recognitions may run at once, each on the thread that asks for it.
public interface RecognitionSession {
  /// Opens a session without waiting for a connection. A user's own recogniser gets one `transform`
  /// for each recognition.
  static RecognitionSession open(Recognizer recognizer, Scope call) {
    return recognizer instanceof Provider own
        ? own.openSession(call)
        : new TransformerRecognition(recognizer);
  }

  /// Returns the final text of one utterance, which is empty for silence.
  ///
  /// @param id names the utterance
  /// @param attempt the scope of the calling thread; closing it cancels the recognition
  /// @throws StreamException if it fails; [Failure#of(Throwable)] says how
  String recognize(String id, AudioSource audio, Scope attempt, Listener listener)
      throws InterruptedException;

  /// Is told of a recognition's progress, and never blocks.
  interface Listener {
    /// All the text so far.
    ///
    /// @param endpoint whether the recogniser takes the speaker to have stopped here
    void partial(String text, boolean endpoint);

    /// A connection has failed, and the recogniser will make another by itself.
    default void reconnected(Failure cause) {}
  }

  /// A recogniser that has sessions of its own. It is a class so that a public recogniser gains no
  /// public method.
  abstract class Provider implements Recognizer {
    protected abstract RecognitionSession openSession(Scope call);
  }
}
