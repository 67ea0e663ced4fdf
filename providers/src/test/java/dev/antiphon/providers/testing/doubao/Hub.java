package dev.antiphon.providers.testing.doubao;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

/// What a simulator's sessions share: the script, the faults in waiting and the records.
final class Hub {
  /// One service's share.
  static final class Desk {
    final Bounded<Long> attempts = new Bounded<>();
    final Bounded<Session> sessions = new Bounded<>();
    final Queue<Fault> next = new LinkedBlockingQueue<>(10_000);
    private final Deque<Long> starts = new ArrayDeque<>();
    volatile Fault always = Fault.none();

    /// Counts a request to start a session, refused or not, and says whether it is within the
    /// quota.
    synchronized boolean admitsStart(int perMinute) {
      long now = System.nanoTime();
      while (!starts.isEmpty() && now - starts.getFirst() > 60_000_000_000L) {
        starts.remove();
      }
      starts.add(now);
      return starts.size() <= perMinute;
    }
  }

  final Script script = new Script();
  final Admission admission = new Admission(script);
  final Monitor monitor = new Monitor();
  final Bounded<String> violations = new Bounded<>();

  private final Map<Service, Desk> desks = new ConcurrentHashMap<>();
  private final Set<Session> open = new LinkedHashSet<>();

  Desk desk(Service service) {
    return desks.computeIfAbsent(service, _ -> new Desk());
  }

  /// Notes a new connection, and gives it its faults.
  void add(Session session) {
    Desk desk = desk(session.service);
    desk.always.applyTo(session);
    Fault next = desk.next.poll();
    if (next != null) {
      next.applyTo(session);
    }
    synchronized (open) {
      open.add(session);
    }
    desk.attempts.add(System.nanoTime(), script.recording);
    monitor.changed();
  }

  void publish(Session session) {
    desk(session.service).sessions.add(session, script.recording);
    monitor.changed();
  }

  void remove(Session session) {
    synchronized (open) {
      open.remove(session);
    }
    monitor.changed();
  }

  /// Oldest first.
  List<Session> open() {
    synchronized (open) {
      return List.copyOf(open);
    }
  }

  void violation(Object where, String what) {
    violations.add(where + ": " + what, true);
    monitor.changed();
  }
}
