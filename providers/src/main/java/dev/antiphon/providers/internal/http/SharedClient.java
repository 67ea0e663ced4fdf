package dev.antiphon.providers.internal.http;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.util.concurrent.Executors;

/// The process's one HTTP client, so that all calls share its connections and selector thread.
///
/// It follows no redirect, which could carry a key to another host.
public final class SharedClient {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().executor(Executors.newVirtualThreadPerTaskExecutor()).build();

  private SharedClient() {}

  public static HttpClient get() {
    return CLIENT;
  }

  /// A request that offers HTTP/2 only over TLS. Some servers lose the body of a request that asks
  /// to upgrade a plain connection.
  public static HttpRequest.Builder request(URI uri) {
    boolean tls = "https".equalsIgnoreCase(uri.getScheme());
    return HttpRequest.newBuilder(uri)
        .version(tls ? HttpClient.Version.HTTP_2 : HttpClient.Version.HTTP_1_1);
  }
}
