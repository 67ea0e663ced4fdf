package dev.antiphon.internal.call;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.pacing.ProcessorLoad;
import dev.antiphon.media.internal.ring.Frame;
import java.time.Instant;

/// An observer that is also shown what crosses the call's socket, as it crosses. No method may
/// block, and audio is only lent.
public interface AudioTap extends CallObserver {
  AudioTap NONE = _ -> {};

  /// Reader: the client has sent audio that lasts `micros`.
  default void received(AudioFormat format, byte[] audio, int offset, int length, long micros) {}

  /// Reader: the client has sent a command.
  default void received(Command command) {}

  /// Writer: the client has been sent a frame.
  default void sent(CallEvent.Part part, AudioFormat format, Frame frame) {}

  /// Writer: the client has been sent an event. Unlike its observation, this is in order with the
  /// frames.
  default void sent(CallEvent event) {}

  /// Makes the tap of each connection, without blocking.
  @FunctionalInterface
  interface Factory {
    Factory NONE = (_, _, _, _) -> AudioTap.NONE;

    /// Returns [AudioTap#NONE] if the call is not recorded.
    ///
    /// @param startedAt when this connection's share of the call began
    /// @param pausesAtOnce see [CallClient#pausesAtOnce]
    AudioTap open(String callId, Instant startedAt, boolean resumed, boolean pausesAtOnce);

    /// Adds the lateness of its own work.
    default void join(ProcessorLoad load) {}

    /// Whether one more call's audio would find no room in the heap.
    default boolean isFull() {
      return false;
    }
  }
}
