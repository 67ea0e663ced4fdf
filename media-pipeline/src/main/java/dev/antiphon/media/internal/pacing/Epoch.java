package dev.antiphon.media.internal.pacing;

import java.util.concurrent.atomic.AtomicInteger;

/// A number that every barge-in advances. Whatever carries an older one is dropped where it is.
public final class Epoch {
  private final AtomicInteger current = new AtomicInteger();

  public int current() {
    return current.get();
  }

  public boolean isCurrent(int epoch) {
    return current.get() == epoch;
  }

  public void advance() {
    current.incrementAndGet();
  }
}
