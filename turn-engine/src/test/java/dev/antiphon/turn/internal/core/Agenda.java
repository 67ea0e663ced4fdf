package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnManager;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.LongSupplier;

/// Virtual time for one [Coordinator]: runs what is planned, and ticks at each of its deadlines.
final class Agenda {
  private record Item(long millis, long order, Runnable action) {}

  private final PriorityQueue<Item> items =
      new PriorityQueue<>(Comparator.comparingLong(Item::millis).thenComparingLong(Item::order));
  private long planned;
  private long now;

  long now() {
    return now;
  }

  void at(long millis, Runnable action) {
    items.add(new Item(Math.max(now, millis), planned++, action));
  }

  void after(long millis, Runnable action) {
    at(now + millis, action);
  }

  /// Runs until nothing is planned and there is no deadline.
  void run(LongSupplier deadline, Runnable tick) {
    while (!items.isEmpty() || deadline.getAsLong() != TurnManager.NO_DEADLINE) {
      long due = deadline.getAsLong();
      if (items.isEmpty() || due < items.peek().millis()) {
        now = Math.max(now, due);
        tick.run();
      } else {
        Item item = items.poll();
        now = item.millis();
        item.action().run();
      }
    }
  }
}
