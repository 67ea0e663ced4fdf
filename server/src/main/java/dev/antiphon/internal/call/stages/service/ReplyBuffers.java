package dev.antiphon.internal.call.stages.service;

import static java.util.Objects.requireNonNull;

import dev.antiphon.internal.call.core.ServiceInput;
import dev.antiphon.internal.call.runtime.Inbox;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/// A call's replies from its service, by attempt, until the core ends each. Any thread may use it.
final class ReplyBuffers {
  private final Inbox inbox;
  private final Map<Long, ReplyBuffer> open = new ConcurrentHashMap<>();
  private final AtomicLong lastAttempt = new AtomicLong();

  ReplyBuffers(Inbox inbox) {
    this.inbox = inbox;
  }

  ReplyBuffer begin() {
    long attempt = lastAttempt.incrementAndGet();
    var reply = new ReplyBuffer(attempt, inbox);
    open.put(attempt, reply);
    inbox.post(new ServiceInput.ReplyBegan(attempt));
    return reply;
  }

  ReplyBuffer get(long attempt) {
    return requireNonNull(open.get(attempt));
  }

  ReplyBuffer remove(long attempt) {
    return requireNonNull(open.remove(attempt));
  }
}
