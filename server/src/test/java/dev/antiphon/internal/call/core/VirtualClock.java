package dev.antiphon.internal.call.core;

import java.util.PriorityQueue;

/// Simulated milliseconds, and what is to happen at each. Ties run in the order of scheduling.
final class VirtualClock {
  static final long NEVER = Long.MAX_VALUE;

  private record Event(long millis, long order, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      int byTime = Long.compare(millis, other.millis);
      return byTime != 0 ? byTime : Long.compare(order, other.order);
    }
  }

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private long millis;
  private long scheduled;

  long millis() {
    return millis;
  }

  void at(long dueMillis, Runnable action) {
    if (dueMillis != NEVER) {
      events.add(new Event(Math.max(millis, dueMillis), scheduled++, action));
    }
  }

  void after(long delayMillis, Runnable action) {
    at(delayMillis == NEVER ? NEVER : millis + delayMillis, action);
  }

  /// Runs the next event if it is due by `limit`. Otherwise moves on to `limit`, and returns false.
  boolean runNext(long limit) {
    Event next = events.peek();
    if (next == null || next.millis() > limit) {
      millis = Math.max(millis, limit);
      return false;
    }
    events.remove();
    millis = next.millis();
    next.action().run();
    return true;
  }
}
