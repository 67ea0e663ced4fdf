package dev.antiphon.internal.socket;

import static java.lang.System.Logger.Level.ERROR;

import io.helidon.common.concurrency.limits.Limit;
import io.helidon.webserver.spi.ServerConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What Helidon runs on a connection's thread once it has read an upgrade request.
///
/// The endpoint is asked in here, not in the [Upgrader], because Helidon may drop an upgrade
/// without running it. Nothing may be thrown to Helidon, which would write an HTTP 500 among the
/// frames.
final class Upgrade implements ServerConnection {
  private static final System.Logger LOG = System.getLogger(Upgrade.class.getName());

  private final Connection connection;
  private final Handshake handshake;
  private final SocketEndpoint endpoint;
  private final Watchdog watchdog;

  Upgrade(Connection connection, Handshake handshake, SocketEndpoint endpoint, Watchdog watchdog) {
    this.connection = connection;
    this.handshake = handshake;
    this.endpoint = endpoint;
    this.watchdog = watchdog;
  }

  @Override
  public void handle(Limit limit) {
    Accepted accepted = null;
    try {
      try {
        if (!watchdog.add(connection)) {
          throw Answers.refusal(503, "The server is stopping", Map.of("Retry-After", "1"));
        }
        String proof = Answers.proof(handshake);
        accepted = ask();
        connection.wire.write(Answers.switching(proof, accepted.subprotocol()));
        connection.open();
        new Delivery(connection, accepted).run();
      } catch (Refusal refusal) {
        connection.wire.write(Answers.refused(refusal));
      }
    } catch (IOException | InterruptedException _) {
      // The client has gone, or the connection was aborted.
    } catch (RuntimeException | Error e) {
      LOG.log(ERROR, "A connection failed", e);
    } finally {
      finish(accepted);
    }
  }

  private Accepted ask() throws Refusal {
    try {
      return endpoint.accept(handshake);
    } catch (RuntimeException e) {
      LOG.log(ERROR, "A socket endpoint failed", e);
      throw Answers.refusal(500, "Internal error", Map.of());
    }
  }

  private void finish(@Nullable Accepted accepted) {
    try {
      try {
        connection.end();
      } finally {
        if (accepted != null) {
          accepted.listener().closed();
        }
      }
    } catch (RuntimeException | Error e) {
      LOG.log(ERROR, "A connection failed while closing", e);
    } finally {
      watchdog.remove(connection);
    }
  }

  /// Never idle in Helidon's eyes: the [Watchdog] decides that.
  @Override
  public Duration idleTime() {
    return Duration.ZERO;
  }

  @Override
  public void close(boolean interrupt) {
    connection.abort();
  }
}
