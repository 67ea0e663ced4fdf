package dev.antiphon.internal.socket;

import io.helidon.common.buffers.DataReader;
import io.helidon.http.HttpPrologue;
import io.helidon.http.Method;
import io.helidon.http.WritableHeaders;
import io.helidon.webserver.ConnectionContext;
import io.helidon.webserver.http1.spi.Http1Upgrader;
import io.helidon.webserver.spi.ServerConnection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Takes upgrade requests for the socket paths from Helidon, and leaves the rest to its routes.
final class Upgrader implements Http1Upgrader {
  /// Helidon matches the `Upgrade` header letter for letter.
  static final List<String> SPELLINGS = List.of("websocket", "WebSocket", "Websocket", "WEBSOCKET");

  private final Map<String, SocketEndpoint> endpoints;
  private final Watchdog watchdog;
  private final Transports transports;

  Upgrader(Map<String, SocketEndpoint> endpoints, Watchdog watchdog, Transports transports) {
    this.transports = transports;
    this.endpoints = Map.copyOf(endpoints);
    this.watchdog = watchdog;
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
    var connection =
        new Connection(new Wire(transports.takeOver(context.serverSocket()), readAhead));
    return new Upgrade(connection, Handshake.of(prologue, headers), endpoint, watchdog);
  }
}
