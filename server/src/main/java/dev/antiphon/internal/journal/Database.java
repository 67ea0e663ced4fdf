package dev.antiphon.internal.journal;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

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
  void prepare(SqlSession session) throws SQLException;

  /// Closes the connections that no longer lead to the database that the URL names.
  default void verifyConnections() throws SQLException {}

  /// Reads all that is stored, and returns false if there was too much to read in time.
  ///
  /// @throws SQLException if some of it is damaged
  boolean scan(SqlSession session) throws SQLException;

  /// For a transaction that deletes calls.
  default void noteDeletion(SqlSession session) throws SQLException {}

  /// Removes what was deleted from the database's files, as far as a client can. Returns false if
  /// it should be asked again soon. Writer thread only.
  ///
  /// @param idle how long this node has had no call
  default boolean erase(SqlSession session, Duration idle) throws SQLException {
    return true;
  }

  boolean hasTable(SqlSession session, String table) throws SQLException;

  /// The statement that begins a transaction which will write.
  String begin();

  /// Keeps other nodes from migrating until the transaction ends.
  void lockSchema(SqlSession session) throws SQLException;

  /// Whether the values were at fault, so that trying them again is of no use.
  boolean refusesValue(SQLException failure);

  /// Why something failed, with no secret. Drivers' exceptions are never logged themselves.
  String explain(Throwable failure);
}
