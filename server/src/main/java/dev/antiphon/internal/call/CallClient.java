package dev.antiphon.internal.call;

import dev.antiphon.media.internal.ring.Frame;
import java.io.IOException;
import java.time.Duration;

/// A dialect's sending side. Only the call's writer thread uses it, except for [#close].
public interface CallClient {

  /// Why the server ends a call.
  enum Ending {
    AGENT_HUNG_UP,
    /// Too many turns in a row have failed, and the caller has been told goodbye.
    TURNS_FAILED,
    /// The caller has answered no prompt, and has been told goodbye.
    CALLER_SILENT,
    TRANSFERRED,
    EXPIRED,
    /// The client did not read its events, or the server could not keep up with it.
    OVERLOADED,
    /// Another connection has resumed the call.
    TAKEN_OVER,
    FAILED
  }

  /// Whether the client falls silent on [CallEvent.PlaybackPaused]. Any thread may ask.
  default boolean pausesAtOnce() {
    return false;
  }

  /// How far ahead of the listener audio is sent, given the server's setting.
  default Duration lead(Duration configured) {
    return configured;
  }

  /// The one length that Opus packets must have (20, 40 or 60), or 0 if any will do. Any thread may
  /// ask.
  default int opusPacketMillis() {
    return 0;
  }

  /// Whether the client has sent something that the server has not got round to. Any thread may
  /// ask.
  default boolean hasUnreadInput() {
    return false;
  }

  void send(CallEvent event) throws IOException;

  /// Sends the text of the whole sentence whose audio comes next.
  default void caption(CallEvent.Part part, String sentence) throws IOException {
    send(new CallEvent.MessageDelta(part, sentence));
  }

  /// Sends one frame of audio in the response's format. The frame is only lent for this call.
  void audio(CallEvent.Part part, Frame frame) throws IOException;

  /// Ends a burst of events and audio; nothing may stay buffered after it.
  void flush() throws IOException;

  /// Closes the socket without blocking. Any thread may call it, more than once.
  void close(Ending why);
}
