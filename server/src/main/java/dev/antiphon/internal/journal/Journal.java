package dev.antiphon.internal.journal;

import dev.antiphon.internal.access.HttpAccess;
import io.helidon.webserver.http.HttpRules;
import java.time.Duration;

/// The record of calls. Any thread may use it.
public interface Journal extends AutoCloseable {

  /// Keeps nothing.
  Journal NONE = new Journal() {};

  /// How the writer is doing.
  ///
  /// @param up whether the last attempt reached the database
  /// @param waiting records that are not yet durable
  /// @param written records made durable so far
  /// @param dropped records lost so far to a full buffer
  record Health(boolean up, long waiting, long written, long dropped) {}

  default Health health() {
    return new Health(true, 0, 0, 0);
  }

  /// Waits for all that was appended so far, and returns whether it is durable.
  default boolean flush(Duration timeout) throws InterruptedException {
    return true;
  }

  default void addRoutes(HttpRules routes, HttpAccess access) {}

  @Override
  default void close() {}
}
