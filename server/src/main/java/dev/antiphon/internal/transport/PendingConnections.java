package dev.antiphon.internal.transport;

import dev.antiphon.internal.telemetry.log.RepeatedLine;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;

/// A bounded set of connections that carry no call. Any thread may use it.
///
/// **When full.** A new connection waits until one can be dropped from the network that holds the
/// most. Refusing new ones instead would let a flood shut out everyone who has a key.
final class PendingConnections {
  private static final long POLL_MILLIS = 10;
  private static final int POLLS_AT_STOP = 50;

  /// A member of the set.
  interface Pending {
    InetAddress peer();

    /// Whether it has had its time to send a request.
    boolean mayBeDropped(long nowNanos);

    /// Whether it has kept the server waiting past a time-out.
    boolean isOverdue(long nowNanos);

    /// Called under the set's lock, so never after [#remove] has returned. It must not block.
    void drop();
  }

  private final int capacity;
  private final String whenFull;
  private final RepeatedLine log = new RepeatedLine(PendingConnections.class);

  /// Fair, so that new connections get room in the order of their arrival.
  private final Lock admissionLock = new ReentrantLock(true);

  // Guarded by this.
  private final Set<Pending> oldestFirst = new LinkedHashSet<>();
  private final Map<Object, Integer> countByNetwork = new HashMap<>();

  /// @param kind names the members in the log
  PendingConnections(int capacity, String kind) {
    this.capacity = capacity;
    whenFull = "Dropping the oldest %s, since %d are open".formatted(kind, capacity);
  }

  void add(Pending incoming) throws InterruptedException {
    admissionLock.lockInterruptibly();
    try {
      synchronized (this) {
        while (oldestFirst.size() == capacity && !dropOne()) {
          wait(POLL_MILLIS);
        }
        oldestFirst.add(incoming);
        countByNetwork.merge(network(incoming.peer()), 1, Integer::sum);
      }
    } finally {
      admissionLock.unlock();
    }
  }

  private boolean dropOne() {
    int most = Collections.max(countByNetwork.values());
    long now = System.nanoTime();
    for (Pending each : oldestFirst) {
      if (each.mayBeDropped(now) && countByNetwork.getOrDefault(network(each.peer()), 0) == most) {
        drop(each);
        log.warn(whenFull);
        return true;
      }
    }
    return false;
  }

  /// One IPv6 client has a whole /64.
  private static Object network(InetAddress peer) {
    return peer instanceof Inet6Address ? ByteBuffer.wrap(peer.getAddress()).getLong() : peer;
  }

  synchronized void remove(Pending member) {
    if (oldestFirst.remove(member)) {
      countByNetwork.computeIfPresent(network(member.peer()), (_, n) -> n == 1 ? null : n - 1);
      notifyAll();
    }
  }

  synchronized void dropIf(Predicate<Pending> test) {
    List.copyOf(oldestFirst).stream().filter(test).forEach(this::drop);
  }

  private void drop(Pending member) {
    remove(member);
    member.drop();
  }

  /// Drops all, as soon as each may be, so that answers under way are finished.
  synchronized void dropAll() throws InterruptedException {
    try {
      for (int i = 0; i < POLLS_AT_STOP && !oldestFirst.isEmpty(); i++) {
        dropIf(each -> each.mayBeDropped(System.nanoTime()));
        wait(POLL_MILLIS);
      }
    } finally {
      dropIf(_ -> true);
    }
  }
}
