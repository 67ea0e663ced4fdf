package dev.antiphon.providers.internal.http;

/// The account of one HTTP/2 connection's streams. Its [HostConnections] guards it.
final class Http2Streams {
  /// The least that the protocol advises servers to allow. More are never used, so that a lost
  /// packet or connection holds up no more calls than this.
  static final int USUAL_LIMIT = 100;

  /// Just under nginx's limit. The JDK may start a stream on a connection whose GOAWAY it is
  /// reading, and that request then hangs, so it is better to leave first.
  private static final int MAX_REQUESTS = 990;

  final Http2Connection connection;
  final long openedAt;
  long usedAt;
  long heardAt;

  /// Whether a request has been sent since the server was last heard, and when the first was.
  boolean awaited;

  long awaitedAt;

  /// Whether that was long ago, so that it takes no request until a probe has been answered.
  boolean suspect;

  int limit;
  int open;

  /// How many streams the server took that have since ended.
  int ended;

  /// Whether one of the open streams is a probe.
  boolean probing;

  /// Whether a request found that the connection takes no more.
  boolean gone;

  private int started;

  Http2Streams(Http2Connection connection, int limit, long now) {
    this.connection = connection;
    this.limit = limit;
    openedAt = now;
    usedAt = now;
    heardAt = now;
  }

  void start() {
    open++;
    started++;
  }

  void heard(long now) {
    heardAt = now;
    awaited = false;
    suspect = false;
  }

  boolean hasRoom() {
    return open < limit && !suspect;
  }

  boolean isSpare() {
    return open == (probing ? 1 : 0) && !suspect;
  }

  boolean isWornOut() {
    return started >= MAX_REQUESTS;
  }
}
