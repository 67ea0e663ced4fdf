package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.Scope;

/// The lifetime of one provider session, or of other work that blocks, and its way into the
/// [EventLoop]. Any thread may call any method, and none blocks.
///
/// Closing it interrupts its threads and drops its events, even those already posted, so a session
/// that was given up can never touch its successor.
public final class EventSource implements AutoCloseable {
  private final Scope scope;
  private final EventQueue queue;

  EventSource(Scope scope, EventQueue queue) {
    this.scope = scope;
    this.queue = queue;
  }

  /// The owner of its socket and threads.
  public Scope scope() {
    return scope;
  }

  /// Runs the event on the loop, after those posted before it.
  ///
  /// @param bytes how much of a provider's data it holds
  public void post(int bytes, Runnable event) {
    queue.post(scope, bytes, event);
  }

  @Override
  public void close() {
    scope.close();
  }
}
