package dev.antiphon.internal.journal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.dialect.wire.WireJson;
import java.sql.SQLException;

/// The records that an owner had not written when its call was seized. The history has gone on
/// without them, so they are only counted. Usage does not depend on order, so it is added up and
/// stored under the sequence number that the take-over left out. Writer thread only.
final class LateRecords {
  private static final String STORE_USAGE =
      """
      INSERT INTO antiphon_records (call_id, sequence, type, created_at, data)
      SELECT id, ?, ?, ?, ? FROM antiphon_calls WHERE id = ? AND last_sequence >= ?
      ON CONFLICT DO NOTHING""";

  private static final String COUNT =
      "UPDATE antiphon_calls SET dropped = ? WHERE id = ? AND dropped < ?";

  private final ObjectNode usage = WireJson.object().putNull("response_id");
  private long usedAt = -1;

  /// Returns whether the record is kept.
  boolean add(PendingWrite.Entry entry) {
    if (!entry.type().equals(RecordJson.USAGE)) {
      return false;
    }
    usedAt = entry.at();
    StoredJson.read(entry.json())
        .forEachEntry(
            (name, amount) -> {
              if (amount.isNumber()) {
                usage.put(name, amount.decimalValue().add(usage.path(name).decimalValue()));
              }
            });
    return true;
  }

  /// May be repeated.
  int write(SqlSession session, OwnedCall call) throws SQLException {
    if (usedAt >= 0) {
      long gap = call.storedSequence + 1;
      session.update(STORE_USAGE, gap, RecordJson.USAGE, usedAt, usage.toString(), call.id(), gap);
    }
    return session.update(COUNT, call.dropped, call.id(), call.dropped);
  }
}
