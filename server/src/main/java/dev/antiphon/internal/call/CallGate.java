package dev.antiphon.internal.call;

import java.util.Map;

/// Where a dialect gets its calls.
public interface CallGate {

  /// Takes a slot for a new call. The caller must close it.
  Call admit(Account account, Map<String, String> metadata) throws NoRoom;
}
