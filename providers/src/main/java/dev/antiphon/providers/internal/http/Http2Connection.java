package dev.antiphon.providers.internal.http;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;

/// One HTTP/2 connection. The JDK's client keeps only one to a host, so each has a client of its
/// own, and with it a selector thread. That client never connects a second time.
final class Http2Connection {
  /// Why a request failed.
  enum Fault {
    /// There was no stream for it, and it was not sent.
    FULL,
    /// The connection had ended, or the server had sent GOAWAY, and it was not taken.
    GONE,
    /// The server reset its stream.
    RESET,
    /// The connection broke under it.
    BROKEN
  }

  private static final Duration PROBE_LIMIT = Duration.ofSeconds(10);

  private final HandshakeGate gate = new HandshakeGate();
  final HttpClient client = SharedClient.newWorkingClient().sslContext(gate.context()).build();

  /// Connects, and returns false if the server speaks only HTTP/1.1. The client then serves for any
  /// number of such connections.
  boolean open(URI uri) throws IOException {
    boolean http2 = probe(uri).version() == HttpClient.Version.HTTP_2;
    if (http2) {
      gate.close();
    }
    return http2;
  }

  /// Whether [#open] failed only because the probe got no answer.
  boolean wasIgnored(IOException failure) {
    return gate.reachedServer() && !(failure instanceof SSLHandshakeException);
  }

  /// The JDK can neither connect nor ping without a request, so this sends the most harmless one:
  /// `OPTIONS`, with no key. Any answer will do.
  HttpResponse<Void> probe(URI uri) throws IOException {
    HttpRequest request =
        SharedClient.request(uri).method("OPTIONS", HttpRequest.BodyPublishers.noBody()).build();
    Future<HttpResponse<Void>> pending =
        client.sendAsync(request, HttpResponse.BodyHandlers.discarding());
    try {
      HttpResponse<Void> response = pending.get(PROBE_LIMIT.toNanos(), TimeUnit.NANOSECONDS);
      if (response.statusCode() == 407) {
        throw Proxies.refusal();
      }
      return response;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException io ? io : new IOException(e.getCause());
    } catch (TimeoutException | InterruptedException _) { // Nothing interrupts a probe's thread.
      pending.cancel(true);
      String what = "no answer within " + PROBE_LIMIT.toSeconds() + " s";
      throw gate.reachedServer() ? new HttpTimeoutException(what) : new ConnectException(what);
    }
  }

  /// It does not block, so the selector thread may call it.
  void close() {
    Thread.startVirtualThread(client::shutdownNow);
  }

  /// The JDK tells these apart only in its messages. `HostConnectionsTest` provokes them.
  static Fault faultOf(IOException failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      String message = String.valueOf(cause.getMessage());
      if (cause instanceof HandshakeGate.Closed) {
        return Fault.GONE;
      } else if (message.contains("too many concurrent streams")
          || message.contains("not processed by peer")
          || message.contains("Stream not processed")) {
        return Fault.FULL;
      } else if (message.contains("RST_STREAM")) {
        return Fault.RESET;
      }
    }
    return Fault.BROKEN;
  }
}
