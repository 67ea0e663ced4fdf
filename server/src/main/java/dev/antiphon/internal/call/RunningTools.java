package dev.antiphon.internal.call;

import dev.antiphon.media.Scope;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/// The agent's tools that are running for a call. The end of the call does not interrupt them, and
/// the call thread stays to record their results.
public final class RunningTools {
  public static final Duration TIMEOUT = Duration.ofSeconds(30);

  /// A tool's time, and a moment to hand over its result.
  static final Duration FINISH_TIMEOUT = TIMEOUT.plusSeconds(1);

  private final Mailbox mailbox;
  private final Scope scope;
  private final AtomicInteger hangUps = new AtomicInteger();

  /// At most one for each tool that was started. The mailbox is not read once the call has ended.
  private final Queue<Runnable> results = new ConcurrentLinkedQueue<>();

  RunningTools(Mailbox mailbox, Scope scope) {
    this.mailbox = mailbox;
    this.scope = scope;
  }

  /// Call thread: starts a task that ends within [#TIMEOUT].
  public void start(String threadName, Scope.Task task) {
    scope.fork(threadName, task);
  }

  /// For such a task: has the call thread run `record`, even if the call has ended.
  public void finished(Runnable record) {
    results.add(record);
    mailbox.post(this::recordResults);
  }

  /// Any thread: notes that the agent has asked to hang up.
  public void noteHangUp() {
    hangUps.incrementAndGet();
  }

  /// Any thread: how often it has.
  public int hangUps() {
    return hangUps.get();
  }

  /// Call thread, last.
  void finish() throws InterruptedException {
    try (scope) {
      var _ = scope.awaitEnd(FINISH_TIMEOUT);
      recordResults();
    }
  }

  private void recordResults() {
    for (Runnable record = results.poll(); record != null; record = results.poll()) {
      record.run();
    }
  }
}
