package dev.antiphon.testing;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/// Waits for what another thread will make true.
public final class Eventually {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private Eventually() {}

  public static void until(String what, BooleanSupplier done) throws InterruptedException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!done.getAsBoolean()) {
      if (System.nanoTime() > deadline) {
        throw new AssertionError("Timed out while waiting until " + what);
      }
      Thread.sleep(10);
    }
  }
}
