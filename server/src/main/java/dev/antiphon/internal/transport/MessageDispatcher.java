package dev.antiphon.internal.transport;

import static java.lang.System.Logger.Level.ERROR;

import dev.antiphon.internal.limits.LimitExceeded;
import java.io.IOException;

/// Runs an accepted connection on its reader: hands messages to the listener until either side
/// closes, and closes the connection if the listener fails, without telling the client the cause.
final class MessageDispatcher implements FrameReader.Receiver {
  private static final System.Logger LOG = System.getLogger(MessageDispatcher.class.getName());

  private final WebSocketConnection connection;
  private final SocketListener listener;
  private final FrameReader frames;

  MessageDispatcher(WebSocketConnection connection, AcceptedUpgrade accepted) {
    this.connection = connection;
    listener = accepted.listener();
    frames =
        new FrameReader(
            connection.stream,
            connection.receiving,
            accepted.maxMessageBytes(),
            listener.memory(),
            this);
  }

  void run() throws IOException, InterruptedException {
    try {
      listener.opened(connection);
    } catch (RuntimeException | Error e) {
      fail(e);
    }
    try (frames) {
      int code = frames.readUntilClose();
      notifyListener(() -> listener.closedByClient(code));
      connection.close(code, "");
      connection.control.awaitCloseSent();
    } catch (ProtocolViolation violation) {
      if (violation.code == Rfc6455.POLICY_VIOLATION) {
        notifyListener(listener::limitExceeded);
      }
      connection.close(violation.code, violation.reason);
      connection.control.awaitCloseSent();
      // Closing on unread input would reset the connection, and the client could lose the reason.
      connection.stream.skip(Long.MAX_VALUE);
    }
  }

  @Override
  public void message(boolean text, byte[] bytes, int offset, int length)
      throws InterruptedException {
    if (connection.isClosing()) {
      return;
    }
    try {
      if (text) {
        listener.text(bytes, offset, length);
      } else {
        listener.binary(bytes, offset, length);
      }
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  @Override
  public void oversized(long limitBytes) {
    notifyListener(() -> listener.oversized(limitBytes));
  }

  @Override
  public void outOfRoom() {
    notifyListener(listener::outOfRoom);
  }

  private void notifyListener(Runnable callback) {
    if (connection.isClosing()) {
      return;
    }
    try {
      callback.run();
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  @Override
  public void ping(byte[] payload) {
    connection.control.pong(payload);
  }

  private void fail(Throwable failure) {
    if (failure instanceof LimitExceeded) {
      listener.limitExceeded();
      connection.close(Rfc6455.POLICY_VIOLATION, String.valueOf(failure.getMessage()));
      return;
    }
    LOG.log(ERROR, "A socket listener failed", failure);
    connection.close(Rfc6455.INTERNAL_ERROR, "Internal error");
  }
}
