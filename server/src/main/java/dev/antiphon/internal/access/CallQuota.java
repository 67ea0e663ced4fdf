package dev.antiphon.internal.access;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Counts the open calls of each holder of a credential. It keeps nothing of a holder who has none.
/// Any thread may use it.
public final class CallQuota {
  /// A visitor, a device or a telephone call needs one, and another while a dead connection
  /// lingers.
  public static final int PER_CLIENT = 2;

  /// By call id, how many connections each has: two while a resumed one replaces a dead one.
  private final Map<String, Map<String, Integer>> open = new HashMap<>();

  /// A call that goes on under `callId` needs no room if it is counted already.
  public synchronized boolean hasRoom(String holder, int max, @Nullable String callId) {
    Map<String, Integer> calls = open.get(holder);
    return calls == null || calls.size() < max || calls.containsKey(callId);
  }

  /// Counts a connection. Returns what to run once when it ends, or null if there is no room.
  public synchronized @Nullable Runnable take(String holder, int max, String callId) {
    return hasRoom(holder, max, callId) ? add(holder, callId) : null;
  }

  /// Like [#take], without the check. The caller holds a lock of its own from [#hasRoom] to here.
  public synchronized Runnable add(String holder, String callId) {
    Map<String, Integer> calls = open.computeIfAbsent(holder, _ -> new HashMap<>());
    calls.merge(callId, 1, Integer::sum);
    return () -> release(holder, calls, callId);
  }

  private synchronized void release(String holder, Map<String, Integer> calls, String callId) {
    calls.computeIfPresent(callId, (_, count) -> count == 1 ? null : count - 1);
    if (calls.isEmpty()) {
      open.remove(holder);
    }
  }
}
