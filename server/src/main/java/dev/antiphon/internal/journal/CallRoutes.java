package dev.antiphon.internal.journal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.access.HttpAccess;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.dialect.wire.WireJson;
import dev.antiphon.internal.journal.Queries.Order;
import dev.antiphon.internal.journal.QueryExecutor.UnreachableException;
import dev.antiphon.internal.transport.Refusal;
import io.helidon.webserver.http.HttpRules;
import io.helidon.webserver.http.ServerRequest;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/// Serves `/v1/calls`, and each call's records.
final class CallRoutes {
  private static final String CALLS = "/v1/calls";
  private static final String ONE_CALL = CALLS + "/{id}";

  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final int MAX_READS = 8;
  private static final int MAX_READS_PER_KEY = 2;

  @FunctionalInterface
  private interface Reading {
    ObjectNode read(Set<Account> readable, ServerRequest request)
        throws Refusal, UnreachableException, InterruptedException;
  }

  private final QueryExecutor readers;
  private final InstantSource clock;
  private final Semaphore reads = new Semaphore(MAX_READS, true);
  private final Downloads downloads = new Downloads();

  /// One for each listed key, so that one key's requests queue behind its own.
  private final Map<Set<Account>, Semaphore> readsByKey = new ConcurrentHashMap<>();

  CallRoutes(QueryExecutor readers, InstantSource clock) {
    this.readers = readers;
    this.clock = clock;
  }

  static void addWithoutJournal(HttpRules routes, HttpAccess access) {
    String message = "This server keeps no journal: VOICEAGENT_JOURNAL_URL is none.";
    var handler =
        access.guard(
            (_, _, _) -> {
              throw error(404, "journal_disabled", message);
            });
    routes.get(CALLS, handler).get(ONE_CALL, handler);
  }

  void addTo(HttpRules routes, HttpAccess access) {
    routes
        .get(CALLS, access.guard(serve(this::calls)))
        .get(ONE_CALL, access.guard(serve(this::records)));
  }

  private HttpAccess.Route serve(Reading reading) {
    return (readable, request, response) -> {
      byte[] page = read(reading, readable, request);
      response.header("Content-Type", "application/json").contentLength(page.length);
      downloads.send(readable, page, response.outputStream());
    };
  }

  /// Holds its permits only while the database is read, never while a client is waited for.
  private byte[] read(Reading reading, Set<Account> readable, ServerRequest request)
      throws InterruptedException, Refusal {
    Semaphore own =
        readsByKey.computeIfAbsent(readable, _ -> new Semaphore(MAX_READS_PER_KEY, true));
    acquire(own);
    try {
      acquire(reads);
      try {
        return WireJson.bytes(reading.read(readable, request));
      } catch (UnreachableException _) {
        throw error(503, "journal_unavailable", "The journal's database does not answer.");
      } finally {
        reads.release();
      }
    } finally {
      own.release();
    }
  }

  private static void acquire(Semaphore permits) throws InterruptedException, Refusal {
    if (!permits.tryAcquire(TIMEOUT.toNanos(), NANOSECONDS)) {
      throw error(503, "journal_unavailable", "Too many requests are reading the journal.");
    }
  }

  private ObjectNode calls(Set<Account> readable, ServerRequest request)
      throws Refusal, UnreachableException, InterruptedException {
    int limit = limit(request, 20, 100);
    Order order = order(request, Order.DESC);
    String afterId = parameter(request, "after").orElse(null);
    CallHeader after =
        afterId == null
            ? null
            : find(readable, afterId)
                .orElseThrow(() -> invalid("after", "the id of a call in this list"))
                .header();
    var page = readers.execute(TIMEOUT, s -> Queries.calls(s, readable, after, order, limit));
    long now = clock.millis();
    return CallsJson.list(page, call -> CallsJson.call(call, now));
  }

  /// The call is read first, so one that shows as ended has all its records.
  private ObjectNode records(Set<Account> readable, ServerRequest request)
      throws Refusal, UnreachableException, InterruptedException {
    int limit = limit(request, 100, 1000);
    Order order = order(request, Order.ASC);
    Long after = recordAfter(request);
    String id = request.path().pathParameters().get("id");
    StoredCall call =
        find(readable, id)
            .orElseThrow(() -> error(404, "call_not_found", "There is no such call."));
    var page = readers.execute(TIMEOUT, s -> Queries.records(s, id, after, order, limit));
    return CallsJson.list(page, CallsJson::record)
        .set("call", CallsJson.call(call, clock.millis()));
  }

  private Optional<StoredCall> find(Set<Account> readable, String id)
      throws UnreachableException, InterruptedException {
    return readers.execute(TIMEOUT, session -> Queries.call(session, readable, id));
  }

  private static Optional<String> parameter(ServerRequest request, String name) {
    return request.query().contains(name)
        ? request.query().all(name).stream().filter(value -> !value.isEmpty()).findFirst()
        : Optional.empty();
  }

  private static int limit(ServerRequest request, int usual, int most) throws Refusal {
    String text = parameter(request, "limit").orElse(Integer.toString(usual));
    int limit = text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
    if (limit < 1 || limit > most) {
      throw invalid("limit", "a whole number from 1 to " + most);
    }
    return limit;
  }

  private static Order order(ServerRequest request, Order usual) throws Refusal {
    return switch (parameter(request, "order").orElse("")) {
      case "" -> usual;
      case "asc" -> Order.ASC;
      case "desc" -> Order.DESC;
      default -> throw invalid("order", "asc or desc");
    };
  }

  private static @Nullable Long recordAfter(ServerRequest request) throws Refusal {
    String id = parameter(request, "after").orElse(null);
    if (id != null && !id.matches(CallsJson.RECORD_PREFIX + "\\d{1,18}")) {
      throw invalid("after", "the id of a record, such as rec_12");
    }
    return id == null ? null : Long.valueOf(id.substring(CallsJson.RECORD_PREFIX.length()));
  }

  private static Refusal invalid(String param, String allowed) {
    return new Refusal(400, "invalid_value", "'" + param + "' must be " + allowed + ".")
        .with("param", param);
  }

  private static Refusal error(int status, String code, String message) {
    return new Refusal(status, code, message).with("param", null);
  }
}
