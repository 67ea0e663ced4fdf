package dev.antiphon.internal.socket;

import io.helidon.common.buffers.BufferData;
import io.helidon.common.concurrency.limits.Limit;
import io.helidon.webserver.ConnectionContext;
import io.helidon.webserver.spi.ServerConnection;
import io.helidon.webserver.spi.ServerConnectionSelector;
import java.time.Duration;
import java.util.Set;

/// Makes Helidon's idle time-out end a request that stalls part-way. By itself it ends only a
/// connection that is between requests, so unfinished headers would hold a socket for ever.
record RequestDeadline(ServerConnectionSelector http, Duration deadline)
    implements ServerConnectionSelector {
  @Override
  public int bytesToIdentifyConnection() {
    return http.bytesToIdentifyConnection();
  }

  @Override
  public Support supports(BufferData data) {
    return http.supports(data);
  }

  @Override
  public Set<String> supportedApplicationProtocols() {
    return http.supportedApplicationProtocols();
  }

  @Override
  public ServerConnection connection(ConnectionContext context) {
    ServerConnection connection = http.connection(context);
    return new ServerConnection() {
      @Override
      public void handle(Limit limit) throws InterruptedException {
        connection.handle(limit);
      }

      @Override
      public Duration idleTime() {
        return connection.idleTime();
      }

      @Override
      public void close(boolean interrupt) {
        connection.close(interrupt || idleTime().compareTo(deadline) > 0);
      }
    };
  }
}
