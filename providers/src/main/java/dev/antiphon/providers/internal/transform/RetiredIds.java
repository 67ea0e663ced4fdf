package dev.antiphon.providers.internal.transform;

import java.util.LinkedHashSet;

/// A provider's ids for things that are over, by which their late events are known. It keeps the
/// latest 256.
public final class RetiredIds {
  private static final int CAPACITY = 256;

  private final LinkedHashSet<String> ids = new LinkedHashSet<>();

  /// An empty id stands for none, and is never retired.
  public void add(String id) {
    if (!id.isEmpty()) {
      ids.addLast(id);
      if (ids.size() > CAPACITY) {
        ids.removeFirst();
      }
    }
  }

  public void addAll(RetiredIds others) {
    others.ids.forEach(this::add);
  }

  public boolean contains(String id) {
    return ids.contains(id);
  }
}
