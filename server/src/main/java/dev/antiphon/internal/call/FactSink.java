package dev.antiphon.internal.call;

import java.util.Map;

/// Keeps the facts of one connection's share of a call. Any thread may use it, and nothing blocks.
public interface FactSink {

  /// Keeps nothing.
  FactSink NONE =
      new FactSink() {
        @Override
        public void add(JournalRecord fact) {}

        @Override
        public void end(String how, boolean resumable) {}
      };

  /// Opens the sink of each new call, as it starts.
  @FunctionalInterface
  interface Factory {
    /// `whenTakenOver` is to be run once another connection has the call.
    FactSink begin(
        String callId, Account account, Map<String, String> metadata, Runnable whenTakenOver);
  }

  void add(JournalRecord fact);

  /// Only the first counts, and no later fact is kept.
  void end(String how, boolean resumable);
}
