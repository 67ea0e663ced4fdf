package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.ring.Signal;
import java.util.ArrayDeque;
import java.util.Deque;

/// Events on their way to a loop. Any thread posts, without blocking; only the loop runs them.
///
/// **When full.** Later events are dropped, and the loop fails on the next one that it takes.
final class EventQueue {
  private static final long MAX_BYTES = 64L << 20;
  private static final int EVENT_OVERHEAD_BYTES = 128;

  private record Event(Scope source, long bytes, Runnable action) {}

  private final Deque<Event> events = new ArrayDeque<>();
  private final Signal loop;
  private long bytes;

  EventQueue(Signal loop) {
    this.loop = loop;
  }

  void post(Scope source, int payloadBytes, Runnable action) {
    var event = new Event(source, (long) payloadBytes + EVENT_OVERHEAD_BYTES, action);
    synchronized (this) {
      if (bytes <= MAX_BYTES) {
        events.add(event);
        bytes += event.bytes();
      }
    }
    loop.wake();
  }

  synchronized int size() {
    return events.size();
  }

  /// Runs the oldest event, unless its source has been closed meanwhile.
  void runNext() {
    Event event = take();
    if (!event.source().isCancelled()) {
      event.action().run();
    }
  }

  private synchronized Event take() {
    if (bytes > MAX_BYTES) {
      throw new StreamException(
          "More than 64 MiB from the provider is waiting to be handled", "overloaded", true, null);
    }
    Event event = events.remove();
    bytes -= event.bytes();
    return event;
  }
}
