package dev.antiphon.internal.limits;

import java.util.HashMap;
import java.util.Map;

/// A budget of bytes that neither one account nor a few calls can use up. Any thread may use it.
///
/// An account may take only a part of what the other accounts have left. That part is smaller for a
/// call that holds much, which leaves room for the account's ordinary calls.
final class FairShare {
  private static final long SMALL_BYTES = 256 << 10;
  private static final long MEDIUM_BYTES = 4 << 20;
  private static final int LARGE_PERCENT = 80;
  private static final int MEDIUM_PERCENT = 87;
  private static final int SMALL_PERCENT = 94;
  private static final int URGENT_PERCENT = 97;

  private final long capacity;

  /// Only accounts that hold something.
  private final Map<String, Long> byAccount = new HashMap<>();

  private long taken;

  FairShare(long capacity) {
    this.capacity = capacity;
  }

  synchronized long takenBytes() {
    return taken;
  }

  /// What one call can have when no other holds anything.
  long mostForOneCall() {
    return capacity * LARGE_PERCENT / 100;
  }

  Tenant tenant(String account) {
    return new Tenant(account);
  }

  /// One call.
  final class Tenant {
    private final String account;
    private long held;

    private Tenant(String account) {
      this.account = account;
    }

    /// Returns false, and changes nothing, if there is no room. Giving back always succeeds.
    boolean add(long more, boolean urgent) {
      synchronized (FairShare.this) {
        long own = byAccount.getOrDefault(account, 0L);
        long leftByOthers = capacity - (taken - own);
        int percent = urgent ? URGENT_PERCENT : percentFor(held + more);
        if (more > 0 && own + more > leftByOthers * percent / 100) {
          return false;
        }
        byAccount.compute(account, (_, _) -> own + more == 0 ? null : own + more);
        held += more;
        taken += more;
        return true;
      }
    }
  }

  private static int percentFor(long callBytes) {
    if (callBytes <= SMALL_BYTES) {
      return SMALL_PERCENT;
    }
    return callBytes <= MEDIUM_BYTES ? MEDIUM_PERCENT : LARGE_PERCENT;
  }
}
