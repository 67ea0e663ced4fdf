package dev.antiphon.internal.dialect.realtime;

import dev.antiphon.internal.transport.Refusal;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.internal.transport.SocketListener;

/// Refuses with a close frame, for a browser: it cannot read the answer to an upgrade, and must
/// know whether to try again.
record RefusalByClose(Refusal refusal) implements SocketListener {
  static final int MAX_MESSAGE_BYTES = 1024;

  /// A full node must answer 503, so that a proxy tries another. Otherwise a draining node, which
  /// has the fewest connections, would get every attempt.
  boolean isAllowed() {
    return !refusal.code().equals(Refusals.SERVER_FULL);
  }

  @Override
  public void opened(Socket socket) {
    socket.close(4000 + refusal.status(), refusal.code());
  }

  @Override
  public void text(byte[] utf8, int offset, int length) {}

  @Override
  public void binary(byte[] bytes, int offset, int length) {}

  @Override
  public void oversized(long limitBytes) {}

  @Override
  public void closed() {}
}
