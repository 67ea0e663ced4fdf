package dev.antiphon.internal.journal;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Ids;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Uses a journal as a server would, looks for damage, and leaves nothing in it.
public final class JournalCheck {
  private JournalCheck() {}

  /// Describes the journal.
  ///
  /// @throws IllegalStateException with a message for the user
  public static String run(String url) {
    Database database = Database.at(url);
    try (var session = new SqlSession(database)) {
      var _ = session.run(_ -> writeAndRead(database, session));
      boolean whole = session.run(database::scan);
      return database.name()
          + (whole ? "" : " (too large to read whole)")
          + ", format "
          + Schema.FORMAT;
    } catch (SQLException | LinkageError e) {
      throw new IllegalStateException(database.name() + ": " + database.explain(e));
    }
  }

  private static int writeAndRead(Database database, SqlSession session) throws SQLException {
    String id = Ids.next("check");
    var header = new CallHeader(id, Account.LOCAL, "check", Map.of(), Instant.EPOCH);
    var record = new PendingWrite.Entry(1, "check", 0, "{}");
    var change = new PendingWrite(new OwnedCall(header, 1, () -> {}), record, null, 0);
    session.update(database.begin());
    session.update(JournalWriter.HEARTBEAT, id, 0L);
    var _ = new WriteBatch(List.of(change), id, 0).write(session);
    var _ = Queries.call(session, Set.of(Account.LOCAL), id);
    var _ = Queries.records(session, id, null, Queries.Order.ASC, 1);
    return session.update("ROLLBACK");
  }
}
