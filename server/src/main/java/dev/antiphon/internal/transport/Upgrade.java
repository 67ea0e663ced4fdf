package dev.antiphon.internal.transport;

import static java.lang.System.Logger.Level.ERROR;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/// What a reader runs once it has read an upgrade request: the endpoint's answer, and then the
/// WebSocket to its end.
record Upgrade(
    PendingTransport pending,
    WebSocketConnection connection,
    Handshake handshake,
    SocketEndpoint endpoint,
    Watchdog watchdog) {
  private static final System.Logger LOG = System.getLogger(Upgrade.class.getName());

  void run() {
    AcceptedUpgrade accepted = null;
    try {
      try {
        if (!watchdog.add(connection)) {
          throw new Refusal(503, "The server is stopping");
        }
        String acceptKey = HandshakeResponses.acceptKey(handshake);
        accepted = askEndpoint();
        if (accepted.listener().refusal() == null) {
          connection.stream.use(pending.admit());
        }
        connection.stream.write(HandshakeResponses.switching(acceptKey, accepted.subprotocol()));
        connection.open();
        new MessageDispatcher(connection, accepted).run();
      } catch (Refusal refusal) {
        connection.stream.write(HandshakeResponses.refused(refusal));
      }
    } catch (IOException | InterruptedException _) {
      // The client has gone, or the connection was aborted.
    } catch (RuntimeException | Error e) {
      LOG.log(ERROR, "A connection failed", e);
    } finally {
      finish(accepted);
    }
  }

  private AcceptedUpgrade askEndpoint() throws Refusal {
    try {
      return endpoint.accept(handshake);
    } catch (RuntimeException e) {
      LOG.log(ERROR, "A socket endpoint failed", e);
      throw new Refusal(500, "Internal error");
    }
  }

  private void finish(@Nullable AcceptedUpgrade accepted) {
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
