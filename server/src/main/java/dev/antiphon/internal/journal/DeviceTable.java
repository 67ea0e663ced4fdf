package dev.antiphon.internal.journal;

import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// Which client each device is bound to, kept in a journal's database. Any thread may use it. It
/// needs no closing: an idle connection goes by itself.
public final class DeviceTable {
  private static final Duration TIMEOUT = Duration.ofSeconds(4);

  private final Database database;
  private final QueryExecutor executor;

  public DeviceTable(String url) {
    database = Database.at(url);
    executor = new QueryExecutor("antiphon-devices", database);
  }

  /// Binds the device to this client unless it is bound already. Returns whom it is bound to, or
  /// null if the database does not answer.
  public @Nullable String bind(String device, String client) throws InterruptedException {
    try {
      return executor.execute(TIMEOUT, s -> s.inTransaction(_ -> bind(s, device, client)));
    } catch (QueryExecutor.UnreachableException _) {
      return null;
    }
  }

  /// The table is no part of the journal's format: a node that has no devices never needs it.
  private String bind(SqlSession session, String device, String client) throws SQLException {
    database.lockSchema(session);
    session.execute(
        "CREATE TABLE IF NOT EXISTS antiphon_devices (id TEXT PRIMARY KEY, client TEXT NOT NULL)");
    session.update(
        "INSERT INTO antiphon_devices VALUES (?, ?) ON CONFLICT DO NOTHING", device, client);
    return session
        .first("SELECT client FROM antiphon_devices WHERE id = ?", row -> row.getString(1), device)
        .orElseThrow();
  }
}
