package dev.antiphon.internal.transport;

import io.helidon.common.buffers.BufferData;
import io.helidon.common.socket.HelidonSocket;
import io.helidon.common.socket.TlsNioSocket;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/// Bytes above Helidon's TLS, which blocks on the channel itself. The first read makes the
/// handshake.
final class TlsTransport implements Transport {
  private static final String HTTP = "http/1.1";

  private final PlainTransport plain;
  private final HelidonSocket socket;

  /// Null once the handshake is made.
  private @Nullable SSLEngine handshaking;

  TlsTransport(PlainTransport plain, SSLContext context) throws IOException {
    this.plain = plain;
    SSLEngine engine = context.createSSLEngine();
    engine.setHandshakeApplicationProtocolSelector(
        (_, offers) -> offers.contains(HTTP) ? HTTP : null);
    socket = TlsNioSocket.server(plain.toBlocking(), engine, "", "");
    handshaking = engine;
  }

  @Override
  public @Nullable ByteBuffer read() throws IOException {
    try {
      byte[] decrypted = socket.get();
      if (handshaking != null) {
        handshaking.setEnableSessionCreation(false); // Renegotiating would get round the throttle.
        handshaking = null;
      }
      return decrypted == null ? null : ByteBuffer.wrap(decrypted);
    } catch (RuntimeException e) {
      throw new IOException("The connection was lost", e);
    }
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // The offset is counted.
  public void write(ByteBuffer bytes) throws IOException {
    try {
      int offset = bytes.arrayOffset() + bytes.position();
      socket.write(BufferData.create(bytes.array(), offset, bytes.remaining()));
    } catch (RuntimeException e) {
      throw new IOException("The connection was lost", e);
    }
  }

  /// Closing TLS would queue behind a stuck write, so this closes the channel beneath it.
  @Override
  public void abort() {
    plain.abort();
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (RuntimeException _) {
      // It was closed already.
    } finally {
      abort();
    }
  }
}
