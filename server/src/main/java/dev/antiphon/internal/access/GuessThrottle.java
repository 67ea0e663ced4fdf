package dev.antiphon.internal.access;

import dev.antiphon.internal.transport.Refusal;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.function.LongSupplier;

/// Counts wrong credentials, logs the count, and delays the answer to each. Any thread may use it.
///
/// It is called only after a check has failed, so a valid credential never waits. It keeps one
/// count for all clients, since behind a proxy they share an address.
public final class GuessThrottle {
  /// Each delayed answer holds a connection.
  static final int MAX_DELAYED = 16;

  private static final System.Logger LOG = System.getLogger(GuessThrottle.class.getName());

  private static final int FREE_GUESSES = 10;
  private static final int MILLIS_PER_GUESS = 10;
  private static final int MAX_RECENT = FREE_GUESSES + 100;
  private static final long LOG_INTERVAL_NANOS = Duration.ofMinutes(1).toNanos();

  @FunctionalInterface
  interface Sleeper {
    void sleep(long millis) throws InterruptedException;
  }

  private final LongSupplier nanos;
  private final Sleeper sleeper;
  private final Semaphore delayed = new Semaphore(MAX_DELAYED);

  /// Rises by one for each guess, and falls by one a second.
  private double recent;

  private long guessedAt;
  private long loggedAt;
  private long total;
  private long nextPowerOfTen = 1;

  public GuessThrottle() {
    this(System::nanoTime, Thread::sleep);
  }

  GuessThrottle(LongSupplier nanos, Sleeper sleeper) {
    this.nanos = nanos;
    this.sleeper = sleeper;
    guessedAt = nanos.getAsLong();
  }

  /// Returns `refusal` after the delay, or a 429 at once if too many are waiting.
  public Refusal delayed(Refusal refusal) {
    return delay() ? refusal : Denial.TOO_MANY_GUESSES.refusal();
  }

  /// Counts a guess and waits. Returns false, at once, if too many are waiting.
  public boolean delay() {
    long millis = count();
    if (millis <= 0) {
      return true;
    }
    if (!delayed.tryAcquire()) {
      return false;
    }
    try {
      sleeper.sleep(millis);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt(); // The connection is being aborted.
    } finally {
      delayed.release();
    }
    return true;
  }

  private synchronized long count() {
    long now = nanos.getAsLong();
    recent = Math.min(MAX_RECENT, Math.max(0, recent - (now - guessedAt) / 1e9) + 1);
    guessedAt = now;
    boolean round = ++total == nextPowerOfTen;
    if (round) {
      nextPowerOfTen *= 10;
    }
    if (round || now - loggedAt >= LOG_INTERVAL_NANOS) {
      loggedAt = now;
      LOG.log(
          System.Logger.Level.WARNING,
          "Requests refused for a wrong key, token or signature so far: " + total + ".");
    }
    return Math.round((recent - FREE_GUESSES) * MILLIS_PER_GUESS);
  }
}
