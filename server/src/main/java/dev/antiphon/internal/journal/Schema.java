package dev.antiphon.internal.journal;

import java.sql.SQLException;
import java.util.List;

/// The tables, and the steps from each format to the next. Times are milliseconds since 1970.
final class Schema {
  static final String FORMAT_TABLE = "antiphon_format";

  /// Step `n` turns format `n` into `n + 1`. A released step never changes.
  private static final List<List<String>> STEPS =
      List.of(
          List.of(
              "CREATE TABLE antiphon_format (version INTEGER NOT NULL)",
              "INSERT INTO antiphon_format VALUES (0)",
              "CREATE TABLE antiphon_nodes (id TEXT PRIMARY KEY, seen_at BIGINT NOT NULL)",
              """
              CREATE TABLE antiphon_calls (
                id TEXT PRIMARY KEY,
                account TEXT NOT NULL,
                dialect TEXT NOT NULL,
                metadata TEXT NOT NULL,
                started_at BIGINT NOT NULL,
                owner INTEGER NOT NULL,
                node TEXT,
                touched_at BIGINT NOT NULL,
                last_sequence BIGINT NOT NULL,
                dropped BIGINT NOT NULL,
                ended_at BIGINT,
                end_reason TEXT,
                resumable INTEGER NOT NULL)""",
              "CREATE INDEX antiphon_calls_by_account ON antiphon_calls (account, started_at, id)",
              "CREATE INDEX antiphon_calls_by_age ON antiphon_calls (started_at)",
              "CREATE INDEX antiphon_calls_open ON antiphon_calls (node, id) WHERE ended_at IS NULL",
              """
              CREATE TABLE antiphon_records (
                call_id TEXT NOT NULL,
                sequence BIGINT NOT NULL,
                type TEXT NOT NULL,
                created_at BIGINT NOT NULL,
                data TEXT NOT NULL,
                PRIMARY KEY (call_id, sequence))"""));

  static final int FORMAT = STEPS.size();

  private Schema() {}

  /// Takes every missing step in one transaction.
  static void bringUpToDate(Database database, SqlSession session) throws SQLException {
    if (format(database, session) < FORMAT) {
      var _ = session.inTransaction(_ -> migrate(database, session));
    }
  }

  private static int migrate(Database database, SqlSession session) throws SQLException {
    database.lockSchema(session);
    // Read again, since another node may have held the lock.
    for (List<String> step : STEPS.subList(format(database, session), FORMAT)) {
      for (String statement : step) {
        session.execute(statement);
      }
    }
    return session.update("UPDATE antiphon_format SET version = ?", FORMAT);
  }

  private static int format(Database database, SqlSession session) throws SQLException {
    if (!database.hasTable(session, FORMAT_TABLE)) {
      return 0;
    }
    int format = session.first("SELECT version FROM antiphon_format", r -> r.getInt(1)).orElse(0);
    if (format < 1 || format > FORMAT) {
      throw new UnusableJournalException(
          "The %s is a journal of format %d, and was left as it is: this release knows up to %d"
              .formatted(database.name(), format, FORMAT));
    }
    return format;
  }
}
