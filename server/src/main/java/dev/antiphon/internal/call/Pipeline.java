package dev.antiphon.internal.call;

import org.jspecify.annotations.Nullable;

/// What listens and answers in one call. Each method names the thread that calls it.
public interface Pipeline {
  long NO_DEADLINE = Long.MAX_VALUE;

  /// Makes each call's pipeline, on its reader, without blocking.
  @FunctionalInterface
  interface Factory {
    Pipeline open(CallContext call, CallOptions options);

    /// Any thread: whether work that these pipelines share keeps starting late.
    default boolean isLate() {
      return false;
    }
  }

  /// Reader: see [Call#hear].
  void hear(byte[] audio, int offset, int length) throws InterruptedException;

  /// Reader: does the part of a command that must fall between two pieces of audio, and returns the
  /// rest for the call thread.
  Runnable prepare(Command command, @Nullable String requestId) throws InterruptedException;

  /// Reader: no more audio will come.
  void closeInput();

  /// Call thread: runs first, and may block until interrupted.
  void start() throws Exception;

  /// Call thread: after [#start], if the history of a resumed call ends without an answer.
  void answerResumed();

  /// Call thread: how much audio the client has sent.
  long inputMillis();

  /// Call thread: does whatever has become possible, after each task, wake or deadline.
  ///
  /// @param nowMillis the time since the call began
  /// @return the next deadline on that clock
  long advance(long nowMillis);

  /// Call thread: runs last, even if [#start] failed.
  void close();
}
