package dev.antiphon.providers.testing.http;

/// How a [SimulatorServer] is reached.
///
/// @param maxStreams how many requests an HTTP/2 connection carries at once; 0 for no HTTP/2
/// @param maxRequests how many it takes in all, before GOAWAY
public record Transport(boolean tls, int maxStreams, int maxRequests) {
  public static final Transport PLAIN = new Transport(false, 0, 0);
  public static final Transport TLS_HTTP1 = new Transport(true, 0, 0);

  /// The usual limit on streams, and nginx's on requests.
  public static final Transport HOSTED = new Transport(true, 100, 1_000);

  public Transport withMaxStreams(int streams) {
    return new Transport(tls, streams, maxRequests);
  }

  public Transport withMaxRequests(int requests) {
    return new Transport(tls, maxStreams, requests);
  }
}
