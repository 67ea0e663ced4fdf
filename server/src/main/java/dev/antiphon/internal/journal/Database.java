package dev.antiphon.internal.journal;

import java.sql.Connection;
import java.sql.SQLException;

/// What differs between SQLite and PostgreSQL. All other SQL is the same for both.
sealed interface Database permits Sqlite, Postgres {

  /// The database that a JDBC URL names.
  ///
  /// @throws UnusableJournalException if the URL cannot be right
  static Database at(String url) {
    return url.startsWith(Sqlite.PREFIX) ? new Sqlite(url) : new Postgres(url);
  }

  /// Where it is, with no secret.
  String name();

  /// Connects, and changes nothing.
  Connection connect() throws SQLException;

  /// Sets a new connection up.
  ///
  /// @throws UnusableJournalException if this is no place for a journal
  void prepare(Session session) throws SQLException;

  boolean hasTable(Session session, String table) throws SQLException;

  /// The statement that begins a transaction which will write.
  String begin();

  /// Keeps other nodes from migrating until the transaction ends.
  void lockSchema(Session session) throws SQLException;

  /// Whether the values were at fault, so that trying them again is of no use.
  boolean refusesValue(SQLException failure);

  /// Why something failed, with no secret. Drivers' exceptions are never logged themselves.
  String explain(Throwable failure);
}
