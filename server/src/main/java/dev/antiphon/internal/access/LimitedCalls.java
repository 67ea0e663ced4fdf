package dev.antiphon.internal.access;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallGate;
import dev.antiphon.internal.call.NoRoom;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Holds every dialect's calls to the limits on calls for one key, rates and idle time. Any thread
/// may use it.
public final class LimitedCalls implements CallGate {
  private final CallGate calls;
  private final int maxPerKey;
  private final Duration maxIdle;

  /// By call id, how many connections each has: two while a resume overtakes a dead one.
  private final Map<Account, Map<String, Integer>> open = new HashMap<>();

  /// A `maxIdle` of zero is no limit.
  public LimitedCalls(CallGate calls, int maxPerKey, Duration maxIdle) {
    this.calls = calls;
    this.maxPerKey = maxPerKey;
    this.maxIdle = maxIdle;
  }

  @Override
  public synchronized Call admit(Account account, Map<String, String> metadata) throws NoRoom {
    checkRoom(account, null);
    return counted(account, calls.admit(account, metadata));
  }

  @Override
  public synchronized Call readmit(Account account, Map<String, String> metadata, String callId)
      throws NoRoom {
    checkRoom(account, callId);
    return counted(account, calls.readmit(account, metadata, callId));
  }

  public synchronized boolean hasRoomFor(Account account) {
    boolean isKey = !account.equals(Account.LINES) && !account.equals(Account.LOCAL);
    return !isKey || callsOf(account).size() < maxPerKey;
  }

  private void checkRoom(Account account, @Nullable String callId) throws NoRoom {
    if (!hasRoomFor(account) && !callsOf(account).containsKey(callId)) {
      throw new NoRoom(NoRoom.Reason.KEY_FULL);
    }
  }

  private Call counted(Account account, Call call) {
    callsOf(account).merge(call.id(), 1, Integer::sum);
    return new LimitedCall(call, maxIdle, () -> forget(account, call.id()));
  }

  private synchronized void forget(Account account, String callId) {
    callsOf(account).computeIfPresent(callId, (_, count) -> count == 1 ? null : count - 1);
  }

  private Map<String, Integer> callsOf(Account account) {
    return open.computeIfAbsent(account, _ -> new HashMap<>());
  }
}
