package dev.antiphon.internal.transport;

import dev.antiphon.internal.limits.FileDescriptors;

/// What all connections that carry no call may take together: a quarter of the descriptors, an
/// eighth of the heap, and a part of each core.
///
/// @param all every such connection
/// @param large those among them whose request is over [PendingTransport#SMALL_REQUEST_BYTES]
/// @param transfers their reads and writes, after the first few of each
record PendingLimits(
    PendingConnections all,
    PendingConnections large,
    Throttle accepts,
    Throttle tlsHandshakes,
    Throttle transfers) {

  private static final int PLAIN_BYTES = 32 * 1024;
  private static final int TLS_BYTES = 128 * 1024;
  private static final int MAX_CONNECTIONS = 1024;

  // Per second and per core.
  private static final int ACCEPTS = 1000;
  private static final int TLS_HANDSHAKES = 100;
  private static final int TRANSFERS = 1000;

  static PendingLimits ofThisJvm(boolean tls) {
    long heap = Runtime.getRuntime().maxMemory() / 16;
    int cores = Runtime.getRuntime().availableProcessors();
    long all = Math.min(FileDescriptors.limit() / 4, heap / (tls ? TLS_BYTES : PLAIN_BYTES));
    long large = heap / PendingTransport.MAX_REQUEST_BYTES;
    return new PendingLimits(
        new PendingConnections(
            Math.clamp(all, 1, MAX_CONNECTIONS), "connections that carry no call"),
        new PendingConnections(Math.clamp(large, 1, MAX_CONNECTIONS), "large requests"),
        new Throttle(cores * ACCEPTS),
        new Throttle(cores * TLS_HANDSHAKES),
        new Throttle(cores * TRANSFERS));
  }
}
