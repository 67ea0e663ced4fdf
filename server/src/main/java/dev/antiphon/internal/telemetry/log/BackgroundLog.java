package dev.antiphon.internal.telemetry.log;

import dev.antiphon.media.internal.thread.SharedThreads;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.ErrorManager;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;

/// Hands records to their sinks on a thread of its own, so that a slow sink holds up no call.
///
/// **When full.** New records are dropped and counted, and the sinks are told once they catch up.
public final class BackgroundLog extends Handler {
  static final int CAPACITY = 4096;

  private static final long FLUSH_TIMEOUT_MILLIS = 1000;

  /// A process has one log, however many servers it runs.
  private static final AtomicLong DROPPED = new AtomicLong();

  private final List<Handler> sinks;
  private final BlockingQueue<Runnable> work = new ArrayBlockingQueue<>(CAPACITY);
  private final AtomicLong unreported = new AtomicLong();
  private final Thread writer;
  private volatile boolean closed;

  public BackgroundLog(List<Handler> sinks) {
    this.sinks = sinks;
    // A write to a full pipe would hold a virtual thread's carrier.
    writer = SharedThreads.platform("log-writer").start(this::run);
  }

  public static long dropped() {
    return DROPPED.get();
  }

  @Override
  public void publish(LogRecord entry) {
    String callId = CallTag.current();
    if (callId != null && !String.valueOf(entry.getMessage()).startsWith(callId)) {
      entry.setMessage(callId + ": " + entry.getMessage());
    }
    var _ = entry.getSourceClassName(); // Found on first use, from the stack of whoever asks.
    if (!work.offer(() -> write(entry))) {
      DROPPED.incrementAndGet();
      unreported.incrementAndGet();
    }
  }

  private void run() {
    try {
      while (true) {
        work.take().run();
        long lost = work.isEmpty() ? unreported.getAndSet(0) : 0;
        if (lost > 0) {
          write(new LogRecord(Level.WARNING, "The log fell behind, and lost " + lost + " lines"));
        }
      }
    } catch (InterruptedException e) {
      if (!closed) {
        throw new IllegalStateException(e);
      }
    }
  }

  private void write(LogRecord entry) {
    for (Handler sink : sinks) {
      try {
        sink.publish(entry);
      } catch (RuntimeException e) {
        reportError("A log sink failed", e, ErrorManager.WRITE_FAILURE);
      }
    }
  }

  @Override
  public void flush() {
    runAfterQueued(() -> sinks.forEach(Handler::flush));
  }

  @Override
  public void close() {
    runAfterQueued(() -> sinks.forEach(Handler::close));
    closed = true;
    writer.interrupt();
  }

  /// Waits only briefly: a blocked sink must not keep the process from ending.
  private void runAfterQueued(Runnable last) {
    var done = new CountDownLatch(1);
    Runnable task =
        () -> {
          last.run();
          done.countDown();
        };
    try {
      if (work.offer(task, FLUSH_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)) {
        var _ = done.await(FLUSH_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
