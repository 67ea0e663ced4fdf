package dev.antiphon.internal.access;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallGate;
import dev.antiphon.internal.call.NoRoom;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Holds every dialect to the limit on calls for one key. Any thread may use it.
public final class CallsPerKey implements CallGate {
  private final CallGate calls;
  private final int maxPerKey;
  private final CallQuota open = new CallQuota();

  public CallsPerKey(CallGate calls, int maxPerKey) {
    this.calls = calls;
    this.maxPerKey = maxPerKey;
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

  /// The key's place is free before the call's, so that a client that redials at once finds it so.
  private Call counted(Account account, Call call) {
    call.onClose(open.add(account.id(), call.id()));
    return call;
  }
}
