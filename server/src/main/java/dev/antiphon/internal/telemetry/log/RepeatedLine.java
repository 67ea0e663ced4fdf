package dev.antiphon.internal.telemetry.log;

import java.util.concurrent.atomic.AtomicLong;

/// Logs a condition that may last, or that anyone can bring about, at most every ten seconds. Any
/// thread may use it.
public final class RepeatedLine {
  private static final long EVERY_NANOS = 10_000_000_000L;

  private final System.Logger log;
  private final AtomicLong nextNanos = new AtomicLong(System.nanoTime());

  public RepeatedLine(Class<?> source) {
    log = System.getLogger(source.getName());
  }

  public void warn(String line) {
    long due = nextNanos.get();
    long now = System.nanoTime();
    if (now - due >= 0 && nextNanos.compareAndSet(due, now + EVERY_NANOS)) {
      log.log(System.Logger.Level.WARNING, line);
    }
  }
}
