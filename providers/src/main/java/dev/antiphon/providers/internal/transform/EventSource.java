package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.Scope;

/// The lifetime of one provider session, or of other work that blocks, and its way into the
/// [EventLoop]. Any thread may call any method, and none blocks.
///
/// Closing it interrupts its threads and drops its events, even those already posted, so a session
/// that was given up can never touch its successor.
public final class EventSource implements AutoCloseable {
  private final Scope scope;
  private final EventQueue mailbox;

  EventSource(Scope scope, EventQueue mailbox) {
    this.scope = scope;
    this.mailbox = mailbox;
  }

  /// The owner of the session's socket.
  public Scope scope() {
    return scope;
  }

  /// Runs work that blocks. What it throws ends the transform, so it posts the failures that it
  /// expects.
  public void fork(String name, Scope.Task task) {
    scope.fork(
        name,
        () -> {
          try {
            task.run();
          } catch (RuntimeException e) {
            post(
                () -> {
                  throw e;
                });
          }
        });
  }

  /// Runs the event on the loop, after those posted before it.
  public void post(Runnable event) {
    post(0, event);
  }

  /// The same, for an event that holds `bytes` of a provider's data.
  public void post(int bytes, Runnable event) {
    mailbox.post(scope, bytes, event);
  }

  @Override
  public void close() {
    scope.close();
  }
}
