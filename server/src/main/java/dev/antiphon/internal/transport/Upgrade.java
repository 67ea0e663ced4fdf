package dev.antiphon.internal.transport;

import static java.lang.System.Logger.Level.ERROR;

import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What a reader runs once it has read an upgrade request: the endpoint's answer, and then the
/// WebSocket to its end.
final class Upgrade {
  private static final System.Logger LOG = System.getLogger(Upgrade.class.getName());

  private final PendingTransport pending;
  private final Connection connection;
  private final Handshake handshake;
  private final SocketEndpoint endpoint;
  private final Watchdog watchdog;

  Upgrade(
      PendingTransport pending,
      byte[] readAhead,
      Handshake handshake,
      SocketEndpoint endpoint,
      Watchdog watchdog) {
    this.pending = pending;
    connection = new Connection(new Wire(pending, readAhead));
    this.handshake = handshake;
    this.endpoint = endpoint;
    this.watchdog = watchdog;
  }

  void run() {
    Accepted accepted = null;
    try {
      try {
        if (!watchdog.add(connection)) {
          throw Answers.refusal(503, "The server is stopping", Map.of("Retry-After", "1"));
        }
        String proof = Answers.proof(handshake);
        accepted = ask();
        if (accepted.listener().refusal() == null) {
          connection.wire.use(pending.admit());
        }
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
}
