package dev.antiphon.internal.call;

import java.util.Map;

/// Is told what happens in one connection's share of a call. Any thread may tell it, and it must
/// not block.
@FunctionalInterface
public interface CallObserver {
  void observe(Observation observation);

  /// Makes the observer of each call.
  @FunctionalInterface
  interface Factory {
    /// An observer that learns that another connection has the call runs `whenTakenOver`.
    CallObserver open(
        String callId, Account account, Map<String, String> metadata, Runnable whenTakenOver);
  }
}
