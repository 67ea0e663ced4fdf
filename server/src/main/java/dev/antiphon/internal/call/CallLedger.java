package dev.antiphon.internal.call;

import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// Where a call's facts go, from its start or its resume to its end. The reader opens it, and any
/// thread may then use it.
final class CallLedger {
  private final LiveCall.Ticket ticket;
  private final FactSink.Factory sinks;
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile FactSink sink = FactSink.NONE;
  private volatile boolean secretIsOut;
  private @Nullable RestoredCall past;
  private boolean recordsOptions;

  CallLedger(LiveCall.Ticket ticket, FactSink.Factory sinks) {
    this.ticket = ticket;
    this.sinks = sinks;
    secretIsOut = ticket.secret() == null;
  }

  /// A call is resumable only if someone has its secret.
  @Nullable CallSecret handOutSecret() {
    secretIsOut = true;
    return ticket.secret();
  }

  void resume(RestoredCall history, FactSink facts) {
    past = history;
    sink = facts;
  }

  /// Before [#open].
  boolean owesAnswer() {
    return past != null && past.unansweredId() != null;
  }

  /// Returns the history to go on from, which records itself.
  Conversation open(Map<String, String> metadata, Runnable whenTakenOver) {
    // A Realtime call's dialect records its session instead, which holds more.
    recordsOptions = metadata.containsKey(CallMetadata.DIALECT);
    if (past == null) {
      sink = sinks.begin(ticket.id(), ticket.account(), metadata, whenTakenOver);
    }
    Conversation conversation = past == null ? new Conversation() : past.conversation;
    conversation.recordIn(sink);
    past = null; // Its settings would outlive the client's next update.
    return conversation;
  }

  FactSink sink() {
    return sink;
  }

  void configured(CallOptions options) {
    if (recordsOptions) {
      sink.add(new JournalRecord.Configured(options));
    }
  }

  /// Only the first counts.
  void end(EndReason why) {
    sink.end(why.how(), why.isResumable() && secretIsOut);
    ended.countDown();
  }

  void awaitEnd(long deadlineNanos) throws InterruptedException {
    ended.await(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
  }
}
