package dev.antiphon.internal.journal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.internal.journal.Workers.UnreachableException;
import dev.antiphon.internal.limits.LongWork;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.function.Consumer;

/// Reads a call's records for its new owner, a page at a time.
final class Replay {
  private static final int RECORDS_A_PAGE = 1000;
  private static final int RECORDS_AT_A_STRETCH = 100;

  private Replay() {}

  /// Also sets the counts of `call`, which no other thread may have yet. Every sequence number
  /// without a readable record counts as dropped, whatever became of it.
  static void run(Workers workers, OwnedCall call, Consumer<CallRecord> reader, long deadline)
      throws UnreachableException, InterruptedException {
    long last = 0;
    long chars = 0;
    Queries.Page<Change.Entry> page;
    do {
      long after = last;
      page =
          workers.ask(
              Claims.until(deadline),
              s -> Queries.records(s, call.id(), after, Queries.Order.ASC, RECORDS_A_PAGE));
      for (Change.Entry entry : page.data()) {
        last = entry.sequence();
        chars += OwnedCall.charsOf(entry.json());
        call.storedRecords += give(entry, reader) ? 1 : 0;
        if (last % RECORDS_AT_A_STRETCH == 0) {
          LongWork.stepAside();
        }
      }
    } while (page.hasMore());
    long dropped = Math.max(call.dropped, call.lastSequence - call.storedRecords);
    call.dropped = dropped;
    call.chars = chars;
  }

  private static boolean give(Change.Entry entry, Consumer<CallRecord> reader) {
    JsonNode data;
    try {
      data = StoredJson.read(entry.json());
    } catch (UncheckedIOException _) {
      return false;
    }
    Instant at = Instant.ofEpochMilli(entry.at());
    reader.accept(new CallRecord(entry.sequence(), entry.type(), at, data));
    return true;
  }
}
