package dev.antiphon.providers.testing.doubao;

import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/// Sends a session's answers, one at a time, each from its own thread so that the reader goes on.
final class Playout {
  private final Session session;
  private final ReentrantLock lock = new ReentrantLock(true);
  private Plan current;
  private boolean begun;

  Playout(Session session) {
    this.session = session;
  }

  /// Replaces the answer in progress. The planner may block: until it returns the answer is
  /// pending.
  void start(Consumer<Plan> planner) {
    var plan = new Plan(session);
    lock.lock();
    try {
      interrupt(() -> {});
      current = plan;
    } finally {
      lock.unlock();
    }
    session.spawn(
        () -> {
          planner.accept(plan);
          play(plan);
        });
  }

  /// Sends `signal`, then the late events of the answer in progress. Tells whether one had begun.
  boolean interrupt(Runnable signal) {
    lock.lock();
    try {
      signal.run();
      boolean active = begun && !current.isFinished();
      if (active) {
        current.trailOff();
      }
      current = null;
      begun = false;
      return active;
    } finally {
      lock.unlock();
    }
  }

  private void play(Plan plan) {
    for (Plan.Step step = advance(plan); step != null; step = advance(plan)) {
      long nanos = (long) (step.millis() * 1e6 / session.script.replySpeed);
      if (nanos > 0) {
        LockSupport.parkNanos(nanos);
      }
    }
  }

  private Plan.Step advance(Plan plan) {
    lock.lock();
    try {
      if (!plan.equals(current) || !session.isOpen()) {
        return null;
      }
      begun = true;
      return plan.advance();
    } finally {
      lock.unlock();
    }
  }
}
