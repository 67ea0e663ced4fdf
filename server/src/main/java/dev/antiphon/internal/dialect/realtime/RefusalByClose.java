package dev.antiphon.internal.dialect.realtime;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.antiphon.internal.dialect.wire.WireJson;
import dev.antiphon.internal.transport.Refusal;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.internal.transport.SocketListener;
import java.io.UncheckedIOException;

/// Refuses with a close frame, for a browser: it cannot read the answer to an upgrade, and must
/// know whether to try again.
record RefusalByClose(Refusal refusal) implements SocketListener {
  static final int MAX_MESSAGE_BYTES = 1024;

  /// A node with no room keeps to 503, on which a proxy tries another. Otherwise a draining node,
  /// having the fewest connections, would get every try.
  boolean suits() {
    return !code().equals("server_full");
  }

  @Override
  public void opened(Socket socket) {
    socket.close(4000 + refusal.status(), code());
  }

  private String code() {
    try {
      return WireJson.MAPPER.readTree(refusal.jsonBody()).at("/error/code").asText();
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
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
