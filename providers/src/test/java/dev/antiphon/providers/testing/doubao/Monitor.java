package dev.antiphon.providers.testing.doubao;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/// Lets a test wait, with a deadline, for something that other threads change.
final class Monitor {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  synchronized void changed() {
    notifyAll();
  }

  synchronized void await(BooleanSupplier condition, Supplier<String> expectation) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try {
      while (!condition.getAsBoolean()) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          throw new AssertionError("The simulator waited in vain for " + expectation.get());
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("Interrupted while waiting for " + expectation.get(), e);
    }
  }
}
