package dev.antiphon.internal.journal;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.internal.access.HttpAccess;
import dev.antiphon.internal.limits.LongWork;
import io.helidon.webserver.http.HttpRules;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// The journal in SQLite or PostgreSQL. It starts, and takes records, whether or not the database
/// is there.
public final class JdbcJournal implements Journal {
  private static final System.Logger LOG = System.getLogger(JdbcJournal.class.getName());

  private static final Duration START_PATIENCE = Duration.ofSeconds(5);
  private static final Duration CLOSE_PATIENCE = Duration.ofSeconds(2);
  private static final int LARGE_RECORD_CHARS = 64 << 10;

  private final InstantSource clock;
  private final Backlog backlog;
  private final JournalWriter writer;
  private final Workers readers;
  private final Claims claims;

  /// Starts the writer, and waits a few seconds at most for its first word with the database.
  ///
  /// @param retention how long a call is kept after its end; zero is for ever
  /// @throws UnusableJournalException if the URL is malformed, or names what is no journal
  public static Journal open(String url, Duration retention) {
    return new JdbcJournal(url, retention, InstantSource.system(), Backlog.Limits.DEFAULT);
  }

  /// Connects and writes as a server would, and says where to.
  ///
  /// @throws IllegalStateException with a message for the user
  public static String check(String url) {
    return JournalCheck.run(Database.at(url));
  }

  JdbcJournal(String url, Duration retention, InstantSource clock, Backlog.Limits limits) {
    Database database = Database.at(url);
    this.clock = clock;
    backlog = new Backlog(limits);
    writer = new JournalWriter(database, backlog, retention, clock);
    readers = new Workers("antiphon-journal-read", database);
    claims = new Claims(database, backlog, clock, writer::wasDownWithin);
    try {
      writer.start(START_PATIENCE);
    } catch (UnusableJournalException e) {
      close();
      throw e;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    LOG.log(INFO, "Journal: " + database.name());
  }

  @Override
  public CallLog begin(CallHeader header, Runnable whenTakenOver) {
    return own(new OwnedCall(header, 1, whenTakenOver));
  }

  @Override
  public TakeOver takeOver(Claim claim, Consumer<CallRecord> replay, Runnable whenTakenOver)
      throws InterruptedException {
    return claims.settle(claim, replay, whenTakenOver, this::own);
  }

  @Override
  public TakeOver.@Nullable Refused lookUp(Claim claim) throws InterruptedException {
    return claims.lookUp(claim);
  }

  private CallLog own(OwnedCall call) {
    backlog.begin(call);
    return new CallLog() {
      @Override
      public void append(String type, Instant at, JsonNode data) {
        String json = call.isFull() ? null : StoredJson.ofRecord(data);
        backlog.append(call, type, at.toEpochMilli(), json);
        if (json != null && json.length() > LARGE_RECORD_CHARS) {
          LongWork.stepAside();
        }
      }

      @Override
      public void end(String how, boolean resumable) {
        backlog.end(call, new Change.Ending(clock.millis(), how, resumable));
      }
    };
  }

  @Override
  public Health health() {
    return backlog.health(writer.isUp());
  }

  @Override
  public boolean flush(Duration timeout) throws InterruptedException {
    return backlog.flush(timeout);
  }

  @Override
  public void addRoutes(HttpRules routes, HttpAccess access) {
    new CallRoutes(readers, clock).addTo(routes, access);
  }

  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    try {
      if (!backlog.flush(CLOSE_PATIENCE)) {
        LOG.log(WARNING, "The journal closes with records unwritten: " + health().waiting());
      }
    } catch (InterruptedException _) {
      interrupted = true;
    }
    readers.close();
    claims.close();
    writer.stop(CLOSE_PATIENCE);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
