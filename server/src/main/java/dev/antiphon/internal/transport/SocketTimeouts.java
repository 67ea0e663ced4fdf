package dev.antiphon.internal.transport;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/// How long a client may keep a connection waiting.
///
/// @param write how long one write may be stuck
/// @param silence how long the client may send nothing, not even a pong; a ping goes out every
///   third of this. Time that the reader spends in its listener does not count.
/// @param message how long a message may take from its first byte to its last, and an HTTP
///   connection may rest between requests. A request gets a quarter of it.
/// @param close how long a closing connection waits for the client's close frame
public record SocketTimeouts(Duration write, Duration silence, Duration message, Duration close) {
  public static final SocketTimeouts DEFAULT =
      new SocketTimeouts(
          Duration.ofSeconds(10),
          Duration.ofSeconds(60),
          Duration.ofSeconds(60),
          Duration.ofSeconds(2));

  Duration request() {
    return message.dividedBy(4);
  }

  Duration ping() {
    return Duration.ofNanos(silence.toNanos() / 3);
  }

  /// How often the watchdog checks, and so how late a deadline can be.
  Duration checkInterval() {
    return Collections.min(List.of(write, ping(), request(), close)).dividedBy(4);
  }
}
