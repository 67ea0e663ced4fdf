package dev.antiphon.internal.access;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallGate;
import dev.antiphon.internal.call.NoRoom;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Holds every dialect's calls to the limits on calls for one key, rates and idle time. Any thread
/// may use it.
public final class LimitedCalls implements CallGate {
  private final CallGate calls;
  private final int maxPerKey;
  private final Duration maxIdle;
  private final CallQuota open = new CallQuota();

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

  public boolean hasRoomFor(Account account) {
    return open.hasRoom(account.id(), limit(account), null);
  }

  private int limit(Account account) {
    boolean isKey = !account.equals(Account.LINES) && !account.equals(Account.LOCAL);
    return isKey ? maxPerKey : Integer.MAX_VALUE;
  }

  private void checkRoom(Account account, @Nullable String callId) throws NoRoom {
    if (!open.hasRoom(account.id(), limit(account), callId)) {
      throw new NoRoom(NoRoom.Reason.KEY_FULL);
    }
  }

  private Call counted(Account account, Call call) {
    return new LimitedCall(call, maxIdle, open.add(account.id(), call.id()));
  }
}
