package dev.antiphon.internal.journal;

import dev.antiphon.internal.call.Account;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/// A call's row.
///
/// @param lastSeen when it ended, or else its node's last heartbeat
/// @param endReason null unless its owner ended it
/// @param heartbeat its node's latest, or null during a take-over
record StoredCall(
    CallHeader header,
    int owner,
    long lastSequence,
    long dropped,
    long lastSeen,
    @Nullable String endReason,
    boolean resumable,
    @Nullable Heartbeat heartbeat) {

  record Heartbeat(String node, long at) {}

  /// A node with calls is seen every two seconds.
  static final Duration LOST_AFTER = Duration.ofSeconds(10);

  static final String SELECT =
      "SELECT c.*, n.seen_at FROM antiphon_calls c LEFT JOIN antiphon_nodes n ON n.id = c.node";

  static StoredCall read(ResultSet row) throws SQLException {
    String endReason = row.getString("end_reason");
    String node = row.getString("node");
    return new StoredCall(
        new CallHeader(
            row.getString("id"),
            new Account(row.getString("account")),
            row.getString("dialect"),
            StoredJson.readMetadata(row.getString("metadata")),
            Instant.ofEpochMilli(row.getLong("started_at"))),
        row.getInt("owner"),
        row.getLong("last_sequence"),
        row.getLong("dropped"),
        endReason == null
            ? Math.max(row.getLong("touched_at"), row.getLong("seen_at"))
            : row.getLong("ended_at"),
        endReason,
        row.getInt("resumable") != 0,
        node == null ? null : new Heartbeat(node, row.getLong("seen_at")));
  }

  boolean hasEnded() {
    return endReason != null;
  }

  boolean isLive(long now) {
    return endReason == null && now - lastSeen <= LOST_AFTER.toMillis();
  }

  boolean mayResume(long now, Duration window) {
    return isLive(now) || (resumable && now - lastSeen <= window.toMillis());
  }
}
