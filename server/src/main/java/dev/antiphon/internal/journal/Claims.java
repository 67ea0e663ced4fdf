package dev.antiphon.internal.journal;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.journal.Journal.Claim;
import dev.antiphon.internal.journal.TakeOver.Refused;
import dev.antiphon.internal.journal.Workers.UnreachableException;
import dev.antiphon.internal.limits.LongWork;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/// Takes calls over. It has threads of its own, so that readers of the journal cannot delay it.
final class Claims implements AutoCloseable {
  private static final int RECORDS_A_PAGE = 1000;
  private static final int RECORDS_AT_A_STRETCH = 100;

  /// Changes nothing, but holds back the old owner's writes and other claims.
  private static final String LOCK =
      "UPDATE antiphon_calls SET owner = owner WHERE id = ? AND account = ?";

  /// The new owner's first write names its node. If none comes, the call soon counts as lost.
  private static final String RAISE =
      """
      UPDATE antiphon_calls SET owner = owner + 1, node = NULL, touched_at = ?, ended_at = NULL,
        end_reason = NULL WHERE id = ?""";

  private record Found(StoredCall call, boolean raised) {}

  private final Workers workers;
  private final Backlog backlog;
  private final InstantSource clock;

  Claims(Database database, Backlog backlog, InstantSource clock) {
    workers = new Workers("antiphon-journal-claim", database);
    this.backlog = backlog;
    this.clock = clock;
  }

  /// @param own makes the log for a call that was won, given the size of its records
  TakeOver settle(
      Claim claim, Consumer<CallRecord> replay, BiFunction<StoredCall, Long, CallLog> own)
      throws InterruptedException {
    long deadline = System.nanoTime() + claim.timeout().toNanos();
    Supplier<Duration> left = () -> Duration.ofNanos(deadline - System.nanoTime());
    if (backlog.holdsChangesOf(claim.callId()) && !backlog.flush(left.get())) {
      return Refused.UNREACHABLE;
    }
    try {
      Found found =
          workers.ask(left.get(), session -> findAndRaise(session, claim, left)).orElse(null);
      if (found == null) {
        return left.get().isPositive() ? Refused.UNKNOWN : Refused.UNREACHABLE;
      } else if (!found.raised()) {
        return Refused.OVER;
      }
      StoredCall call = found.call();
      OwnedCall old = backlog.liveCall(claim.callId());
      if (old != null && old.owner < call.owner()) {
        backlog.fence(old);
      }
      CallLog log = own.apply(call, replay(call, replay, left));
      return new TakeOver.Taken(call.header(), call.owner(), call.dropped(), log);
    } catch (UnreachableException _) {
      return Refused.UNREACHABLE;
    }
  }

  /// Reads first, so that made-up claims never take the write lock.
  private Optional<Found> findAndRaise(Session session, Claim claim, Supplier<Duration> left)
      throws SQLException {
    Optional<StoredCall> call = Queries.call(session, Set.of(claim.account()), claim.callId());
    return call.isPresent() && call.get().mayResume(clock.millis(), claim.window())
        ? session.inTransaction(_ -> raise(session, claim, left))
        : call.map(over -> new Found(over, false));
  }

  private Optional<Found> raise(Session session, Claim claim, Supplier<Duration> left)
      throws SQLException {
    String id = claim.callId();
    // A claim that was given up while it waited for the lock must not end the call's connection.
    if (session.update(LOCK, id, claim.account().id()) == 0 || !left.get().isPositive()) {
      return Optional.empty();
    }
    Set<Account> account = Set.of(claim.account());
    long now = clock.millis();
    boolean raised =
        Queries.call(session, account, id).orElseThrow().mayResume(now, claim.window());
    if (raised) {
      session.update(RAISE, now, id);
    }
    return Queries.call(session, account, id).map(call -> new Found(call, raised));
  }

  /// Returns what the records count for against [OwnedCall#MAX_CHARS].
  private long replay(StoredCall call, Consumer<CallRecord> reader, Supplier<Duration> left)
      throws UnreachableException, InterruptedException {
    String id = call.header().id();
    long last = 0;
    long chars = 0;
    Queries.Page<Change.Entry> page;
    do {
      long after = last;
      page =
          workers.ask(
              left.get(), s -> Queries.records(s, id, after, Queries.Order.ASC, RECORDS_A_PAGE));
      for (Change.Entry entry : page.data()) {
        last = entry.sequence();
        chars += OwnedCall.charsOf(entry.json());
        Instant at = Instant.ofEpochMilli(entry.at());
        reader.accept(new CallRecord(last, entry.type(), at, StoredJson.read(entry.json())));
        if (last % RECORDS_AT_A_STRETCH == 0) {
          LongWork.stepAside();
        }
      }
    } while (page.hasMore());
    return chars;
  }

  @Override
  public void close() {
    workers.close();
  }
}
