package dev.antiphon.internal.journal;

import static java.lang.System.Logger.Level.INFO;

import java.sql.SQLException;
import java.time.Duration;
import java.util.function.LongSupplier;

/// Removes deleted text from an SQLite file and its log. Writer thread only.
///
/// `secure_delete` zeroes a row in place, but not the copies that were left behind when the row
/// moved between pages. Only rewriting the file removes those. That holds up writes and wears the
/// disk, so the larger the file, the less often it is done.
final class SqliteEraser {
  private static final System.Logger LOG = System.getLogger(SqliteEraser.class.getName());

  /// The values of the file's `user_version`. The first is that of a file in which rows may have
  /// been deleted without `secure_delete`.
  private static final int NEVER_REWRITTEN = 0;

  private static final int CLEAN = 1;
  private static final int MAY_HOLD_COPIES = 2;

  /// The largest file that is rewritten while calls are live. Each further MB needs an idle second.
  private static final int SMALL_MB = 32;

  /// The same limit once a rewrite is overdue. The write queue must hold new records meanwhile.
  private static final int OVERDUE_MB = 512;

  private static final Duration OVERDUE_AFTER = Duration.ofHours(6);

  private static final Duration INTERVAL_PER_MB = Duration.ofSeconds(15);

  private final LongSupplier nanos;
  private long nextRewrite;

  SqliteEraser(LongSupplier nanos) {
    this.nanos = nanos;
    nextRewrite = nanos.getAsLong();
  }

  /// For the transaction that deletes.
  static void noteDeletion(SqlSession session) throws SQLException {
    if (pragma(session, "user_version") == CLEAN) {
      session.execute("PRAGMA user_version = " + MAY_HOLD_COPIES);
    }
  }

  /// @param idle how long this node has had no call
  void rewriteIfDue(SqlSession session, Duration idle) throws SQLException {
    long state = pragma(session, "user_version");
    if (state == CLEAN || nanos.getAsLong() - nextRewrite < 0) {
      return;
    }
    long megabytes = (pragma(session, "page_count") * pragma(session, "page_size")) >> 20;
    boolean overdue = nanos.getAsLong() - nextRewrite >= OVERDUE_AFTER.toNanos();
    if (state == NEVER_REWRITTEN
        || megabytes <= (overdue ? OVERDUE_MB : SMALL_MB) + idle.toSeconds()) {
      nextRewrite = nanos.getAsLong() + INTERVAL_PER_MB.multipliedBy(megabytes).toNanos();
      if (megabytes > SMALL_MB) {
        LOG.log(INFO, "Rewriting the journal's " + megabytes + " MB to erase deleted text");
      }
      // If another process deletes between these two, its copies wait for the next deletion.
      session.execute("VACUUM");
      session.execute("PRAGMA user_version = " + CLEAN);
    }
  }

  /// Empties the log, which holds pages as they were. Returns false if a reader still needs them.
  static boolean emptyLog(SqlSession session) throws SQLException {
    long usual = pragma(session, "busy_timeout");
    session.execute("PRAGMA busy_timeout = 20");
    boolean busy = pragma(session, "wal_checkpoint(TRUNCATE)") != 0;
    session.execute("PRAGMA busy_timeout = " + usual);
    return !busy;
  }

  private static long pragma(SqlSession session, String name) throws SQLException {
    return session.first("PRAGMA " + name, row -> row.getLong(1)).orElseThrow();
  }
}
