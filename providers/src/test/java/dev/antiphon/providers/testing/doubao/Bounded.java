package dev.antiphon.providers.testing.doubao;

import java.util.ArrayList;
import java.util.List;

/// A record that keeps the first 20,000 items and only counts the rest.
final class Bounded<T> {
  private static final int LIMIT = 20_000;

  private final List<T> items = new ArrayList<>();
  private int count;

  synchronized void add(T item, boolean keep) {
    count++;
    if (keep && items.size() < LIMIT) {
      items.add(item);
    }
  }

  synchronized int count() {
    return count;
  }

  synchronized List<T> list() {
    return List.copyOf(items);
  }
}
