package dev.antiphon.internal.socket;

import static java.lang.System.Logger.Level.WARNING;

import io.helidon.common.tls.Tls;
import io.helidon.http.Status;
import io.helidon.webserver.WebServer;
import io.helidon.webserver.WebServerConfig;
import io.helidon.webserver.http.HttpRouting;
import io.helidon.webserver.http.ServerRequest;
import io.helidon.webserver.http.ServerResponse;
import io.helidon.webserver.http1.Http1Config;
import io.helidon.webserver.http1.Http1ConnectionSelector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/// Serves WebSocket endpoints and plain HTTP routes on one port.
public final class SocketServer implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(SocketServer.class.getName());

  /// Held because a logger that is collected forgets its level.
  private static final Logger HELIDON_LOG = Logger.getLogger("io.helidon");

  /// Small, because a barge-in cannot recall audio that the kernel has taken.
  private static final int SEND_BUFFER_BYTES = 32 * 1024;

  private static final int MAX_REQUEST_BODY_BYTES = 1024 * 1024;

  /// A URL carries a call's metadata, at up to twelve bytes a character once it is encoded.
  private static final int MAX_REQUEST_LINE_BYTES = 128 * 1024;

  static {
    if (HELIDON_LOG.getLevel() == null) {
      HELIDON_LOG.setLevel(Level.WARNING);
    }
    // Helidon would otherwise forbid Java serialization in the whole of an embedder's JVM.
    System.getProperties().putIfAbsent("helidon.serialFilter.missing.action", "IGNORE");
  }

  private final WebServer server;
  private final Watchdog watchdog;
  private final Transports transports;
  private final int port;

  private SocketServer(WebServer server, Watchdog watchdog, Transports transports) {
    this.server = server;
    this.watchdog = watchdog;
    this.transports = transports;
    port = server.port();
  }

  /// Starts listening.
  ///
  /// @param port 0 for any free one
  /// @param endpoints by exact path
  /// @throws UncheckedIOException with a message for the user, if the address cannot be had
  public static SocketServer start(
      String host,
      int port,
      Map<String, SocketEndpoint> endpoints,
      Consumer<HttpRouting.Builder> routes) {
    return start(host, port, endpoints, routes, SocketTimeouts.DEFAULT);
  }

  public static SocketServer start(
      String host,
      int port,
      Map<String, SocketEndpoint> endpoints,
      Consumer<HttpRouting.Builder> routes,
      SocketTimeouts timeouts) {
    return start(host, port, endpoints, routes, timeouts, null);
  }

  /// Starts listening with TLS, unless `context` is null.
  public static SocketServer start(
      String host,
      int port,
      Map<String, SocketEndpoint> endpoints,
      Consumer<HttpRouting.Builder> routes,
      SocketTimeouts timeouts,
      @Nullable SSLContext context) {
    Tls tls =
        (context == null ? Tls.builder().enabled(false) : Tls.builder().sslContext(context))
            .build();
    InetAddress address = bindable(host, port);
    HttpRouting.Builder routing = HttpRouting.builder();
    routes.accept(routing);
    endpoints.keySet().forEach(path -> routing.get(path, SocketServer::explainUpgrade));

    var watchdog = new Watchdog(timeouts);
    var transports = new Transports();
    try {
      WebServer server =
          configure(new Upgrader(endpoints, watchdog, transports), timeouts)
              .address(address)
              .port(port)
              .tls(tls)
              .routing(routing)
              .build()
              .start();
      if (!server.isRunning()) {
        throw cannotListen(host, port, new IOException("the port was taken during start-up"));
      }
      watchdog.start();
      return new SocketServer(server, watchdog, transports);
    } catch (RuntimeException | Error e) {
      transports.close();
      throw e;
    }
  }

  private static WebServerConfig.Builder configure(Upgrader upgrader, SocketTimeouts timeouts) {
    var http =
        Http1ConnectionSelector.builder()
            .config(Http1Config.builder().maxPrologueLength(MAX_REQUEST_LINE_BYTES).build());
    Upgrader.SPELLINGS.forEach(spelling -> http.putUpgrader(spelling, upgrader));
    return WebServer.builder()
        .useNio(true)
        .connectionOptions(o -> o.tcpNoDelay(true).socketSendBufferSize(SEND_BUFFER_BYTES))
        .protocolsDiscoverServices(false)
        .addConnectionSelector(new RequestDeadline(http.build(), timeouts.message()))
        .idleConnectionTimeout(timeouts.message())
        .idleConnectionPeriod(timeouts.message().dividedBy(4))
        .maxPayloadSize(MAX_REQUEST_BODY_BYTES)
        .shutdownHook(false);
  }

  public int port() {
    return port;
  }

  /// Whether clients' messages keep waiting long to be read.
  public boolean isLate() {
    return transports.isLate();
  }

  /// Refuses new upgrades, closes every connection with 1001, and stops. It returns once every
  /// listener's `closed` has run, or a few seconds after [SocketTimeouts#close].
  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    try {
      if (!watchdog.stop()) {
        LOG.log(WARNING, "Stopping although some connections have not finished closing");
      }
    } catch (InterruptedException _) {
      interrupted = true;
    }
    server.stop();
    transports.close();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /// Tries the address first: when Helidon cannot bind, it logs a stack trace and returns.
  private static InetAddress bindable(String host, int port) {
    try (var trial = new ServerSocket()) {
      InetAddress address = InetAddress.getByName(host);
      trial.bind(new InetSocketAddress(address, port));
      return address;
    } catch (IOException e) {
      throw cannotListen(host, port, e);
    }
  }

  private static UncheckedIOException cannotListen(String host, int port, IOException cause) {
    String why = cause instanceof UnknownHostException ? "no such host" : cause.getMessage();
    return new UncheckedIOException("Cannot listen on " + host + ":" + port + ": " + why, cause);
  }

  private static void explainUpgrade(ServerRequest request, ServerResponse response) {
    response
        .status(Status.create(426))
        .header("Upgrade", "websocket")
        .header("Content-Type", "text/plain; charset=utf-8")
        .send("This path takes WebSocket connections: open it with a ws:// or wss:// URL.\n");
  }
}
