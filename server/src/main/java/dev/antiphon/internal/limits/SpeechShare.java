package dev.antiphon.internal.limits;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// The bytes that hold live speech until it is recognised. Any thread may use it.
///
/// **When full.** Speech is not refused. The account that holds most loses the call whose audio has
/// waited longest.
final class SpeechShare {
  /// A call that holds no more than this is evicted only if none holds more.
  private static final int SENTENCE_SECONDS = 10;

  private final long capacity;
  private final Set<Tenant> holders = new HashSet<>();
  private long taken;

  SpeechShare(long capacity) {
    this.capacity = capacity;
  }

  synchronized long takenBytes() {
    return taken;
  }

  Tenant tenant(String account, Runnable evict) {
    return new Tenant(account, evict);
  }

  /// One buffer of one call. Its fields are under the share's lock.
  final class Tenant {
    private final String account;
    private final Runnable evict;
    private long bytes;
    private int seconds;
    private long changedNanos;
    private boolean evicted;

    private Tenant(String account, Runnable evict) {
      this.account = account;
      this.evict = evict;
    }

    void resize(long newBytes, int newSeconds, long nowNanos) {
      List<Tenant> victims = new ArrayList<>();
      synchronized (SpeechShare.this) {
        setBytes(evicted ? 0 : newBytes);
        seconds = newSeconds;
        changedNanos = nowNanos;
        while (taken > capacity) {
          Tenant victim = nextToEvict(nowNanos);
          victim.evicted = true;
          victim.setBytes(0);
          victims.add(victim);
        }
      }
      victims.forEach(victim -> victim.evict.run());
    }

    private void setBytes(long newBytes) {
      taken += newBytes - bytes;
      bytes = newBytes;
      if (bytes == 0) {
        holders.remove(this);
      } else {
        holders.add(this);
      }
    }

    private double oldestAudioSeconds(long nowNanos) {
      return seconds + (nowNanos - changedNanos) / 1e9;
    }
  }

  private Tenant nextToEvict(long nowNanos) {
    Map<String, Long> byAccount =
        holders.stream().collect(groupingBy(each -> each.account, summingLong(each -> each.bytes)));
    return Collections.max(
        holders,
        Comparator.<Tenant>comparingLong(each -> byAccount.getOrDefault(each.account, 0L))
            .thenComparing(each -> each.seconds > SENTENCE_SECONDS)
            .thenComparingDouble(each -> each.oldestAudioSeconds(nowNanos)));
  }
}
