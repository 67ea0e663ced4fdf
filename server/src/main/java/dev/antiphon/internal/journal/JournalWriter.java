package dev.antiphon.internal.journal;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.antiphon.internal.call.Ids;
import dev.antiphon.media.internal.thread.SharedThreads;
import java.sql.SQLException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/// The platform thread that empties the [Backlog]. Between batches it shows that this node lives,
/// looks for calls that other nodes want, and deletes old ones.
final class JournalWriter {
  private static final System.Logger LOG = System.getLogger(JournalWriter.class.getName());

  private static final int MAX_BATCH = 1000;
  private static final long POLL_NANOS = Duration.ofMillis(200).toNanos();
  private static final long BEAT_NANOS = Duration.ofSeconds(2).toNanos();
  private static final long SWEEP_NANOS = Duration.ofMinutes(1).toNanos();
  private static final long SWEEP_STEP_NANOS = Duration.ofMillis(100).toNanos();
  private static final long ERASE_RETRY_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long FIRST_RETRY_NANOS = Duration.ofMillis(25).toNanos();
  private static final long LAST_RETRY_NANOS = Duration.ofMillis(500).toNanos();

  static final String BEAT =
      """
      INSERT INTO antiphon_nodes (id, seen_at) VALUES (?, ?)
      ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at""";
  private static final String STILL_OURS =
      "SELECT id FROM antiphon_calls WHERE node = ? AND ended_at IS NULL";
  private static final String WANTED =
      "SELECT id FROM antiphon_calls WHERE node IS NULL AND ended_at IS NULL";
  private static final String COUNT = "SELECT count(*) FROM antiphon_records WHERE call_id = ?";

  private final String node = Ids.next("node");
  private final Database database;
  private final Backlog backlog;
  private final Duration retention;
  private final InstantSource clock;
  private final Thread thread;
  private final CountDownLatch tried = new CountDownLatch(1);
  private final CountDownLatch stopping = new CountDownLatch(1);

  private volatile boolean up;
  private volatile @Nullable Long recoveredAt;
  private volatile @Nullable UnusableJournalException unusable;

  // The rest is the thread's own.
  private long nextBeat = System.nanoTime();
  private long nextPoll = nextBeat;
  private long nextSweep = nextBeat;
  private long lastCall = nextBeat;
  private long retryNanos = FIRST_RETRY_NANOS;
  private String problem = "";
  private long droppedAndLogged;

  /// How many changes are still to go one at a time, to find the one that a batch failed for.
  private int suspects;

  /// Calls that were seized and have ended since, whose [LateRecords] are still to be written.
  private final Queue<OwnedCall> seized = new ArrayDeque<>();

  JournalWriter(Database database, Backlog backlog, Duration retention, InstantSource clock) {
    this.database = database;
    this.backlog = backlog;
    this.retention = retention;
    this.clock = clock;
    thread = SharedThreads.platform("antiphon-journal").unstarted(this::run);
  }

  /// Starts, and waits a while for the first attempt on the database.
  ///
  /// @throws UnusableJournalException if that shows it to be no journal
  void start(Duration patience) throws InterruptedException {
    thread.start();
    if (!tried.await(patience.toNanos(), NANOSECONDS)) {
      LOG.log(WARNING, "The journal's " + database.name() + " does not answer yet");
    }
    UnusableJournalException refusal = unusable;
    if (refusal != null) {
      throw refusal;
    }
  }

  boolean isUp() {
    return up;
  }

  boolean wasDownWithin(Duration time) {
    if (!up) {
      return true;
    }
    Long since = recoveredAt;
    return since != null && System.nanoTime() - since < time.toNanos();
  }

  void stop(Duration patience) {
    stopping.countDown();
    backlog.stop();
    try {
      var _ = thread.join(patience);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try (var session = new Session(database)) {
      while (stopping.getCount() > 0) {
        long wait = up ? Math.min(nextPoll, nextSweep) - System.nanoTime() : 0;
        List<Change> changes = backlog.awaitBatch(wait, suspects > 0 ? 1 : MAX_BATCH);
        if (stopping.getCount() > 0 && !attempt(session, changes)) {
          var _ = stopping.await(retryNanos, NANOSECONDS);
          retryNanos = Math.min(2 * retryNanos, LAST_RETRY_NANOS);
        }
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private boolean attempt(Session session, List<Change> changes) {
    try {
      write(session, changes);
      doChores(session);
      if (!problem.isEmpty()) {
        LOG.log(INFO, "The journal is being written again");
        recoveredAt = System.nanoTime();
      }
      problem = "";
      retryNanos = FIRST_RETRY_NANOS;
      up = true;
    } catch (SQLException | RuntimeException | LinkageError | OutOfMemoryError e) {
      up = false;
      if (e instanceof UnusableJournalException refusal && tried.getCount() > 0) {
        unusable = refusal;
      } else {
        warn(database.explain(e));
      }
    }
    tried.countDown();
    return up;
  }

  private void warn(String cause) {
    if (!cause.equals(problem)) {
      problem = cause;
      LOG.log(
          WARNING,
          "The journal cannot be written to the %s. Calls go on, and records wait in memory. %s"
              .formatted(database.name(), cause));
    }
  }

  private void write(Session session, List<Change> changes) throws SQLException {
    if (changes.isEmpty()) {
      return;
    }
    int connection = session.connect(); // Apart, so that its failure is never blamed on a record.
    for (Change change : changes) {
      recount(session, change.call(), connection);
    }
    var batch = new Batch(changes, node, clock.millis());
    try {
      Set<OwnedCall> fenced = session.run(batch::commit);
      changes.stream().filter(change -> fenced.contains(change.call())).forEach(this::setAside);
      backlog.committed(changes, fenced, batch::isStale);
      suspects = Math.max(0, suspects - 1);
    } catch (SQLException e) {
      if (!database.refusesValue(e)) {
        throw e;
      } else if (changes.size() > 1) {
        suspects = changes.size();
      } else {
        suspects = 0;
        backlog.refused();
        String id = changes.getFirst().call().id();
        LOG.log(WARNING, "The journal refused a record of " + id + ": " + database.explain(e));
      }
    }
  }

  /// A new connection may lead to a database that has forgotten records: a new file, a backup, or a
  /// replica that was behind.
  private void recount(Session session, OwnedCall call, int connection) throws SQLException {
    if (call.countedOn != connection && call.storedRecords > 0) {
      long found = session.run(s -> s.query(COUNT, row -> row.getLong(1), call.id())).getFirst();
      long lost = Math.max(0, call.storedRecords - found);
      backlog.countLost(call, lost);
      call.storedRecords -= lost;
    }
    call.countedOn = connection;
  }

  /// Takes a change that came too late, since its call has a newer owner.
  private void setAside(Change change) {
    OwnedCall call = change.call();
    if (call.late == null) {
      call.late = new LateRecords();
      backlog.askToEnd(call);
    }
    if (change.entry() != null && !call.late.add(change.entry())) {
      backlog.countLost(call, 1);
    }
    if (change.ending() != null) {
      seized.add(call);
    }
  }

  private void doChores(Session session) throws SQLException {
    for (; !seized.isEmpty(); seized.remove()) {
      OwnedCall call = seized.element();
      var _ = session.run(_ -> requireNonNull(call.late).write(session, call));
    }
    long now = System.nanoTime();
    boolean hasCalls = backlog.hasLiveCalls();
    lastCall = hasCalls ? now : lastCall;
    // Even with no calls, so that an outage or a deleted file shows at once.
    if (!up || now - nextPoll >= 0) {
      nextPoll = now + POLL_NANOS;
      for (String id : session.run(s -> s.query(WANTED, row -> row.getString(1)))) {
        // Until its first write, the row of a call that this node took names no node either.
        backlog.askToEnd(id, call -> call.stored);
      }
    }
    if (!up || now - nextBeat >= 0) {
      nextBeat = now + BEAT_NANOS;
      if (!up || hasCalls) {
        backlog.rewriteAllBut(session.run(this::beat));
      }
      reportDrops();
    }
    if (now - nextSweep >= 0) {
      nextSweep = now + SWEEP_NANOS;
      sweep(session, Duration.ofNanos(now - lastCall));
    }
  }

  private void sweep(Session session, Duration idle) throws SQLException {
    long cutoff = clock.millis() - retention.toMillis();
    if (retention.isPositive() && session.run(_ -> Retention.step(database, session, cutoff))) {
      nextSweep = System.nanoTime() + SWEEP_STEP_NANOS;
    } else if (!session.run(_ -> database.erase(session, idle))) {
      nextSweep = System.nanoTime() + ERASE_RETRY_NANOS;
    }
  }

  private Set<String> beat(Session session) throws SQLException {
    session.update(BEAT, node, clock.millis());
    return new HashSet<>(session.query(STILL_OURS, row -> row.getString(1), node));
  }

  private void reportDrops() {
    long dropped = backlog.health(up).dropped();
    if (dropped > droppedAndLogged) {
      LOG.log(WARNING, "Records that the journal dropped: " + (dropped - droppedAndLogged));
      droppedAndLogged = dropped;
    }
  }
}
