package dev.antiphon.load;

import java.io.EOFException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;

/// A [LoadConnection] through TLS, with one record for each write.
final class TlsLoadConnection extends LoadConnection {
  private final SSLEngine engine;
  private final ByteBuffer received = ByteBuffer.allocate(READ_ROOM);
  private final ByteBuffer unsent = ByteBuffer.allocate(READ_ROOM).flip();
  private boolean needsBytes = true;

  /// Does the handshake, on a channel that still blocks.
  TlsLoadConnection(SocketChannel channel, SSLContext context, URI url) throws IOException {
    super(channel);
    engine = context.createSSLEngine(url.getHost(), url.getPort());
    engine.setUseClientMode(true);
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    engine.setSSLParameters(parameters);
    engine.beginHandshake();
    var nothing = ByteBuffer.allocate(READ_ROOM);
    while (engine.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING) {
      switch (engine.getHandshakeStatus()) {
        case NEED_TASK -> engine.getDelegatedTask().run();
        case NEED_WRAP -> send(ByteBuffer.allocate(0));
        default -> {
          if (read(nothing) < 0) {
            throw new EOFException("the server closed during the TLS handshake");
          }
        }
      }
    }
  }

  @Override
  int read(ByteBuffer into) throws IOException {
    if (needsBytes && channel.read(received) < 0) {
      return -1;
    }
    SSLEngineResult result = engine.unwrap(received.flip(), into);
    needsBytes = result.bytesConsumed() == 0 || !received.hasRemaining();
    received.compact();
    return result.getStatus() == SSLEngineResult.Status.CLOSED ? -1 : result.bytesProduced();
  }

  @Override
  boolean hasBuffered() {
    return !needsBytes;
  }

  @Override
  boolean write(ByteBuffer bytes) throws IOException {
    if (unsent.hasRemaining()) {
      channel.write(unsent);
    }
    while (!unsent.hasRemaining() && bytes.hasRemaining()) {
      send(bytes);
    }
    return !unsent.hasRemaining();
  }

  private void send(ByteBuffer bytes) throws IOException {
    if (engine.wrap(bytes, unsent.clear()).getStatus() != SSLEngineResult.Status.OK) {
      throw new SSLException("the TLS session has closed");
    }
    channel.write(unsent.flip());
  }
}
