package dev.antiphon.internal.transport;

import static java.lang.System.Logger.Level.ERROR;

import io.helidon.common.buffers.DataReader;
import io.helidon.common.concurrency.limits.FixedLimit;
import io.helidon.common.concurrency.limits.Limit;
import io.helidon.common.context.Context;
import io.helidon.http.DirectHandler;
import io.helidon.http.HeaderValues;
import io.helidon.http.Status;
import io.helidon.http.encoding.ContentEncodingContext;
import io.helidon.http.media.MediaContext;
import io.helidon.webserver.CloseConnectionException;
import io.helidon.webserver.ListenerConfig;
import io.helidon.webserver.Router;
import io.helidon.webserver.http.DirectHandlers;
import io.helidon.webserver.http.FilterChain;
import io.helidon.webserver.http.HttpRouting;
import io.helidon.webserver.http.RoutingRequest;
import io.helidon.webserver.http.RoutingResponse;
import io.helidon.webserver.http1.Http1Config;
import io.helidon.webserver.http1.Http1ConnectionSelector;
import java.io.IOException;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/// Runs on a connection's reader. Helidon answers the HTTP requests, and if the last one is an
/// upgrade, the WebSocket runs next.
final class HttpService {
  private static final System.Logger LOG = System.getLogger(HttpService.class.getName());

  private static final int MAX_REQUEST_BODY_BYTES = 256 * 1024;

  /// A URL carries a call's metadata, at up to twelve bytes a character once it is encoded.
  private static final int MAX_REQUEST_LINE_BYTES = 128 * 1024;

  private final Map<String, SocketEndpoint> endpoints;
  private final Router router;
  private final Watchdog watchdog;
  private final @Nullable SSLContext tls;
  private final Limit unlimited = FixedLimit.create();
  private final Http1Config http =
      Http1Config.builder().maxPrologueLength(MAX_REQUEST_LINE_BYTES).build();
  private final HelidonContext.Listener listener =
      new HelidonContext.Listener(
          ListenerConfig.builder()
              .protocolsDiscoverServices(false)
              .maxPayloadSize(MAX_REQUEST_BODY_BYTES)
              .build(),
          parseErrorsAsBadRequests(),
          Context.create(),
          MediaContext.create(),
          ContentEncodingContext.create());

  HttpService(
      Map<String, SocketEndpoint> endpoints,
      HttpRouting.Builder routing,
      Watchdog watchdog,
      @Nullable SSLContext tls) {
    this.endpoints = Map.copyOf(endpoints);
    this.watchdog = watchdog;
    this.tls = tls;
    router = Router.builder().addRouting(routing).build();
    router.beforeStart();
  }

  /// Helidon takes some malformed heads for errors of its own, and would log each one.
  private static DirectHandlers parseErrorsAsBadRequests() {
    return DirectHandlers.builder()
        .addHandler(
            DirectHandler.EventType.INTERNAL_ERROR,
            (request, type, status, headers, _) -> {
              Status answer = request.method().isEmpty() ? Status.BAD_REQUEST_400 : status;
              return DirectHandler.defaultHandler()
                  .handle(request, type, answer, headers, answer.reasonPhrase());
            })
        .build();
  }

  /// Honours `Connection: close`, which Helidon leaves to the client. A connection with an unread
  /// body stays open, since a reset could make the client lose the response.
  static void closeIfAsked(FilterChain chain, RoutingRequest request, RoutingResponse response) {
    chain.proceed();
    if (request.headers().containsToken(HeaderValues.CONNECTION_CLOSE)
        && (!request.content().hasEntity() || request.content().consumed())) {
      throw new CloseConnectionException("The client asked for one answer");
    }
  }

  void serve(PendingTransport transport) {
    Upgrade upgrade = null;
    try {
      transport.open(tls);
      upgrade = answerRequests(transport);
    } catch (IOException
        | InterruptedException
        | CloseConnectionException
        | DataReader.IncorrectNewLineException _) {
      // The client has gone, was dropped, or speaks no HTTP.
    } catch (RuntimeException | Error e) {
      LOG.log(ERROR, "A connection failed", e);
    } finally {
      if (upgrade == null) {
        transport.close();
      }
    }
    if (upgrade != null) {
      upgrade.run();
    }
  }

  private @Nullable Upgrade answerRequests(PendingTransport transport) throws InterruptedException {
    var context =
        new HelidonContext(
            listener,
            router,
            Http10.toHttp11(HelidonContext.reader(transport), MAX_REQUEST_LINE_BYTES),
            new HelidonContext.Writer(transport),
            new HelidonContext.Peer(transport.remote()),
            new HelidonContext.Peer(transport.local()),
            tls != null);
    var upgrader = new Upgrader(endpoints, transport, watchdog);
    var parser = Http1ConnectionSelector.builder().config(http);
    Upgrader.SPELLINGS.forEach(spelling -> parser.putUpgrader(spelling, upgrader));
    parser.build().connection(context).handle(unlimited);
    return upgrader.requested();
  }
}
