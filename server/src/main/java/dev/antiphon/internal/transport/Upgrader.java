package dev.antiphon.internal.transport;

import io.helidon.common.buffers.DataReader;
import io.helidon.common.concurrency.limits.Limit;
import io.helidon.http.HttpPrologue;
import io.helidon.http.Method;
import io.helidon.http.WritableHeaders;
import io.helidon.webserver.ConnectionContext;
import io.helidon.webserver.http1.spi.Http1Upgrader;
import io.helidon.webserver.spi.ServerConnection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Intercepts a connection's upgrade request, if its path has an endpoint. Helidon's routes get all
/// other requests.
final class Upgrader implements Http1Upgrader {
  /// Helidon matches the `Upgrade` header letter for letter.
  static final List<String> SPELLINGS = List.of("websocket", "WebSocket", "Websocket", "WEBSOCKET");

  private final Map<String, SocketEndpoint> endpoints;
  private final PendingTransport transport;
  private final Watchdog watchdog;
  private @Nullable Upgrade requested;

  Upgrader(Map<String, SocketEndpoint> endpoints, PendingTransport transport, Watchdog watchdog) {
    this.endpoints = endpoints;
    this.transport = transport;
    this.watchdog = watchdog;
  }

  @Nullable Upgrade requested() {
    return requested;
  }

  @Override
  public String supportedProtocol() {
    return "websocket";
  }

  @Override
  public @Nullable ServerConnection upgrade(
      ConnectionContext context, HttpPrologue prologue, WritableHeaders<?> headers) {
    SocketEndpoint endpoint = endpoints.get(prologue.uriPath().path());
    if (endpoint == null || !Method.GET.equals(prologue.method())) {
      return null;
    }
    DataReader parser = context.dataReader();
    byte[] readAhead = parser.available() == 0 ? new byte[0] : parser.readBytes(parser.available());
    var connection = new WebSocketConnection(new SocketStream(transport, readAhead));
    requested =
        new Upgrade(transport, connection, Handshake.of(prologue, headers), endpoint, watchdog);
    return new NoOpConnection();
  }

  /// Has Helidon return at once, so that a call keeps none of its parser's memory.
  private static final class NoOpConnection implements ServerConnection {
    @Override
    public void handle(Limit limit) {}

    @Override
    public Duration idleTime() {
      return Duration.ZERO;
    }

    @Override
    public void close(boolean interrupt) {}
  }
}
