package dev.antiphon.internal.call;

import java.util.Map;

/// Where a dialect gets its calls.
public interface CallGate {

  /// Takes a slot for a new call. The caller must close it.
  Call admit(Account account, Map<String, String> metadata) throws NoRoom;

  /// Like [#admit], for a call that goes on under its old id. A gate that wraps another forwards
  /// it.
  default Call readmit(Account account, Map<String, String> metadata, String callId) throws NoRoom {
    throw new UnsupportedOperationException("This gate resumes no calls");
  }
}
