package dev.antiphon.internal.relay;

import dev.antiphon.media.Usage;
import java.util.concurrent.atomic.AtomicLong;

/// The tokens that a service has reported and no response has yet claimed. Any thread uses it.
final class TokenCount {
  private final AtomicLong input = new AtomicLong();
  private final AtomicLong output = new AtomicLong();

  void add(Usage usage) {
    if (usage.unit() == Usage.Unit.TOKEN) {
      input.addAndGet(usage.input() + usage.cachedInput());
      output.addAndGet(usage.output());
    }
  }

  int takeInput() {
    return Math.clamp(input.getAndSet(0), 0, Integer.MAX_VALUE);
  }

  int takeOutput() {
    return Math.clamp(output.getAndSet(0), 0, Integer.MAX_VALUE);
  }
}
