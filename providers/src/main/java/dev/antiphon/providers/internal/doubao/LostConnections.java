package dev.antiphon.providers.internal.doubao;

import java.util.concurrent.atomic.AtomicLong;

/// Counts the connections of this process that an adapter lost and will make again by itself. Its
/// output shows nothing of that, so an outage would otherwise be seen only in the log.
public final class LostConnections {
  private static final AtomicLong COUNT = new AtomicLong();

  private LostConnections() {}

  public static void add() {
    COUNT.incrementAndGet();
  }

  public static long count() {
    return COUNT.get();
  }
}
