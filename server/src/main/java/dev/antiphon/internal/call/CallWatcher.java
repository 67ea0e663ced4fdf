package dev.antiphon.internal.call;

import dev.antiphon.media.StreamException;

/// Is told what goes on inside one call, to count it. No method may block.
public interface CallWatcher {
  CallWatcher NONE = new CallWatcher() {};

  /// Any thread: the event is on its way to the client.
  default void posted(CallEvent event) {}

  /// Writer: a reply's first frame is being sent.
  default void replyBegan() {}

  /// Writer: once for each burst that had frames.
  ///
  /// @param micros how much audio was sent
  /// @param late frames sent in mid-sentence to a listener who had run dry
  /// @param dropped frames of a reply that had been cut
  default void burst(int sent, long micros, int late, int dropped) {}

  /// Any thread: a stage has failed.
  default void failed(Problem.Kind kind) {}

  /// Any thread: the connection to a speech-to-speech service was lost, and is being made again.
  default void reconnected() {}

  /// Any thread: what the log may say of a provider's failure.
  default String forLog(StreamException failure) {
    return String.valueOf(failure.getMessage());
  }

  /// Any thread: what the log may have of an exception, whose message can quote the call.
  default Throwable redacted(Throwable thrown) {
    return thrown;
  }
}
