package dev.antiphon.internal.journal;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;

/// Runs queries on two platform threads, since SQLite would pin a virtual thread's carrier. Each
/// has a connection of its own, and both go when it has been idle for a while.
final class QueryExecutor implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(QueryExecutor.class.getName());

  private static final int THREADS = 2;
  private static final int IDLE_SECONDS = 5;
  private static final int MAX_QUEUED = 4096;
  private static final ScopedValue<SqlSession> SESSION = ScopedValue.newInstance();

  /// The database did not answer in time, or too much waits for it.
  static final class UnreachableException extends Exception {}

  private final Database database;
  private final ThreadPoolExecutor pool;
  private volatile String lastProblem = "";

  QueryExecutor(String name, Database database) {
    this.database = database;
    pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            IDLE_SECONDS,
            SECONDS,
            new LinkedBlockingQueue<>(MAX_QUEUED),
            worker -> Thread.ofPlatform().name(name).daemon().unstarted(() -> serve(worker)));
    pool.allowCoreThreadTimeOut(true);
  }

  private void serve(Runnable worker) {
    try (var session = new SqlSession(database)) {
      ScopedValue.where(SESSION, session).run(worker);
    }
  }

  /// Runs `work`, which must be safe to run twice.
  <T> T execute(Duration timeout, SqlSession.Work<T> work)
      throws UnreachableException, InterruptedException {
    var task = new FutureTask<>(() -> runAndRetry(work));
    try {
      pool.execute(task);
      T result = task.get(timeout.toNanos(), NANOSECONDS);
      lastProblem = "";
      return result;
    } catch (ExecutionException e) {
      String problem = database.explain(e.getCause() == null ? e : e.getCause());
      if (!problem.equals(lastProblem)) {
        lastProblem = problem;
        LOG.log(WARNING, "The journal cannot be read: " + problem);
      }
      throw new UnreachableException();
    } catch (RejectedExecutionException | TimeoutException _) {
      throw new UnreachableException();
    } finally {
      if (task.cancel(false)) {
        pool.remove(task);
      }
    }
  }

  /// A connection that was kept may have outlived a restart of the database.
  private static <T> T runAndRetry(SqlSession.Work<T> work) throws SQLException {
    SqlSession session = SESSION.get();
    boolean kept = session.isConnected();
    try {
      return session.run(work);
    } catch (SQLException e) {
      if (!kept) {
        throw e;
      }
      return session.run(work);
    }
  }

  @Override
  public void close() {
    pool.shutdown();
    try {
      var _ = pool.awaitTermination(1, SECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
