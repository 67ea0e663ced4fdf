package dev.antiphon.internal.journal;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.antiphon.internal.call.Ids;
import java.sql.SQLException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/// The platform thread that empties the [Backlog]. Between batches it shows that this node lives,
/// looks for calls that were taken over, and deletes old ones.
final class JournalWriter {
  private static final System.Logger LOG = System.getLogger(JournalWriter.class.getName());

  private static final int MAX_BATCH = 1000;
  private static final long BEAT_NANOS = Duration.ofSeconds(2).toNanos();
  private static final long SWEEP_NANOS = Duration.ofMinutes(1).toNanos();
  private static final long SWEEP_STEP_NANOS = Duration.ofMillis(100).toNanos();
  private static final long FIRST_RETRY_NANOS = Duration.ofMillis(25).toNanos();
  private static final long LAST_RETRY_NANOS = Duration.ofMillis(500).toNanos();

  private static final String BEAT =
      """
      INSERT INTO antiphon_nodes (id, seen_at) VALUES (?, ?)
      ON CONFLICT (id) DO UPDATE SET seen_at = excluded.seen_at""";
  private static final String STILL_OURS =
      "SELECT id FROM antiphon_calls WHERE node = ? AND ended_at IS NULL";

  private final String node = Ids.next("node");
  private final Database database;
  private final Backlog backlog;
  private final Duration retention;
  private final InstantSource clock;
  private final Thread thread;
  private final CountDownLatch tried = new CountDownLatch(1);
  private final CountDownLatch stopping = new CountDownLatch(1);

  private volatile boolean up;
  private volatile @Nullable UnusableJournalException unusable;

  // The rest is the thread's own.
  private long nextBeat = System.nanoTime();
  private long nextSweep = nextBeat;
  private long retryNanos = FIRST_RETRY_NANOS;
  private String problem = "";
  private long droppedAndLogged;

  /// How many changes are still to go one at a time, to find the one that a batch failed for.
  private int suspects;

  JournalWriter(Database database, Backlog backlog, Duration retention, InstantSource clock) {
    this.database = database;
    this.backlog = backlog;
    this.retention = retention;
    this.clock = clock;
    thread = Thread.ofPlatform().name("antiphon-journal").daemon().unstarted(this::run);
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
        long next = backlog.hasLiveCalls() ? Math.min(nextBeat, nextSweep) : nextSweep;
        long wait = up ? next - System.nanoTime() : 0;
        List<Change> changes = backlog.awaitBatch(wait, suspects > 0 ? 1 : MAX_BATCH);
        if (stopping.getCount() > 0 && !attempt(session, changes)) {
          var _ = stopping.await(retryNanos, NANOSECONDS);
          retryNanos = Math.min(2 * retryNanos, LAST_RETRY_NANOS);
        }
      }
    } catch (InterruptedException _) {
      // Nothing but the end of the process interrupts this thread.
    }
  }

  private boolean attempt(Session session, List<Change> changes) {
    try {
      write(session, changes);
      doChores(session);
      if (!problem.isEmpty()) {
        LOG.log(INFO, "The journal is being written again");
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
    var batch = new Batch(changes, node, clock.millis());
    session.connect(); // Apart, so that a failure to connect is never blamed on a record.
    try {
      Set<OwnedCall> fenced = session.run(batch::commit);
      fenced.forEach(backlog::fence);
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

  private void doChores(Session session) throws SQLException {
    long now = System.nanoTime();
    if (!up || now - nextBeat >= 0) {
      nextBeat = now + BEAT_NANOS;
      backlog.rewriteAllBut(session.run(this::beat));
      reportDrops();
    }
    if (now - nextSweep >= 0) {
      nextSweep = now + SWEEP_NANOS;
      long cutoff = clock.millis() - retention.toMillis();
      if (retention.isPositive() && session.run(_ -> Retention.step(session, cutoff))) {
        nextSweep = System.nanoTime() + SWEEP_STEP_NANOS;
      }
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
