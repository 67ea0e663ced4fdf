package dev.antiphon.internal.journal;

import java.sql.SQLException;
import java.util.List;

/// Deletes old calls, a little at a time so that new records never wait long. Nodes may do so at
/// once.
final class Retention {
  private static final int CALLS_PER_STEP = 25;
  private static final int RECORDS_PER_STEP = 500;

  /// A call that never ended counts from when its node was last seen.
  private static final String EXPIRED =
      """
      SELECT c.id FROM antiphon_calls c LEFT JOIN antiphon_nodes n ON n.id = c.node
      WHERE c.started_at < ? AND c.touched_at < ? AND COALESCE(c.ended_at, n.seen_at, 0) < ?
      ORDER BY c.started_at LIMIT ?""";

  private static final String DELETE_RECORDS =
      """
      DELETE FROM antiphon_records WHERE call_id = ? AND sequence IN
        (SELECT sequence FROM antiphon_records WHERE call_id = ? ORDER BY sequence LIMIT ?)""";

  private static final String DELETE_CALL =
      """
      DELETE FROM antiphon_calls
      WHERE id = ? AND NOT EXISTS (SELECT 1 FROM antiphon_records WHERE call_id = ?)""";

  private Retention() {}

  /// Deletes some of what ended before `cutoff`, and returns whether there may be more.
  static boolean step(Database database, SqlSession session, long cutoff) throws SQLException {
    List<String> expired =
        session.query(EXPIRED, row -> row.getString(1), cutoff, cutoff, cutoff, CALLS_PER_STEP);
    if (expired.isEmpty()) {
      session.update("DELETE FROM antiphon_nodes WHERE seen_at < ?", cutoff);
      return false;
    }
    return session.inTransaction(
        _ -> {
          int left = RECORDS_PER_STEP;
          for (int i = 0; i < expired.size() && left > 0; i++) {
            String id = expired.get(i);
            left -= session.update(DELETE_RECORDS, id, id, left);
            session.update(DELETE_CALL, id, id);
          }
          database.noteDeletion(session);
          return true;
        });
  }
}
