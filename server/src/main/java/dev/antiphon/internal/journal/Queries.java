package dev.antiphon.internal.journal;

import dev.antiphon.internal.call.Account;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/// Reads calls and records, a page at a time, by index.
final class Queries {

  /// A page ends early at this size, though never before its first element.
  static final int PAGE_BYTES = 1 << 20;

  record Page<T>(List<T> data, boolean hasMore) {}

  enum Order {
    ASC(">", Long.MIN_VALUE),
    DESC("<", Long.MAX_VALUE);

    private final String beyond;
    private final long start;

    Order(String beyond, long start) {
      this.beyond = beyond;
      this.start = start;
    }
  }

  private record Size(long sequence, long bytes) {}

  private Queries() {}

  /// Another account's call is as absent as one that never was.
  static Optional<StoredCall> call(SqlSession session, Set<Account> readable, String id)
      throws SQLException {
    return session
        .first(StoredCall.SELECT + " WHERE c.id = ?", StoredCall::read, id)
        .filter(call -> readable.contains(call.header().account()));
  }

  static Page<StoredCall> calls(
      SqlSession session, Set<Account> readable, @Nullable CallHeader after, Order order, int limit)
      throws SQLException {
    if (readable.isEmpty()) {
      return new Page<>(List.of(), false);
    }
    // One walk of the index for each account, since with IN the database sorts all their calls.
    String ofOne =
        """
        SELECT * FROM (%s WHERE c.account = ? AND (c.started_at, c.id) %s (?, ?)
          ORDER BY c.started_at %s, c.id %s LIMIT ?) AS page"""
            .formatted(StoredCall.SELECT, order.beyond, order, order);
    String sql =
        String.join(" UNION ALL ", Collections.nCopies(readable.size(), ofOne))
            + " ORDER BY started_at %s, id %s LIMIT ?".formatted(order, order);
    long time = after == null ? order.start : after.startedAt().toEpochMilli();
    var values = new ArrayList<Object>();
    for (Account account : readable) {
      values.addAll(List.of(account.id(), time, after == null ? "" : after.id(), limit + 1));
    }
    values.add(limit + 1);
    return cut(
        session.query(sql, StoredCall::read, values.toArray()),
        limit,
        call -> StoredJson.ofMetadata(call.header().metadata()).length());
  }

  /// Reads the sizes first, since PostgreSQL's driver holds a whole result in memory.
  static Page<PendingWrite.Entry> records(
      SqlSession session, String id, @Nullable Long after, Order order, int limit)
      throws SQLException {
    String from =
        " FROM antiphon_records WHERE call_id = ? AND sequence %s ? ORDER BY sequence %s LIMIT ?"
            .formatted(order.beyond, order);
    List<Size> sizes =
        session.query(
            "SELECT sequence, octet_length(data)" + from,
            row -> new Size(row.getLong(1), row.getLong(2)),
            id,
            after == null ? order.start : after,
            limit + 1);
    Page<Size> page = cut(sizes, limit, Size::bytes);
    if (page.data().isEmpty()) {
      return new Page<>(List.of(), false);
    }
    long first = page.data().getFirst().sequence();
    long last = page.data().getLast().sequence();
    return new Page<>(
        session.query(
            """
            SELECT sequence, type, created_at, data FROM antiphon_records
            WHERE call_id = ? AND sequence BETWEEN ? AND ? ORDER BY sequence\s"""
                + order,
            r -> new PendingWrite.Entry(r.getLong(1), r.getString(2), r.getLong(3), r.getString(4)),
            id,
            Math.min(first, last),
            Math.max(first, last)),
        page.hasMore());
  }

  private static <T> Page<T> cut(List<T> found, int limit, ToLongFunction<T> size) {
    int count = 0;
    long bytes = 0;
    while (count < Math.min(limit, found.size())) {
      bytes += size.applyAsLong(found.get(count));
      if (count > 0 && bytes > PAGE_BYTES) {
        break;
      }
      count++;
    }
    return new Page<>(found.subList(0, count), count < found.size());
  }
}
