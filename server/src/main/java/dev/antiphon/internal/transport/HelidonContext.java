package dev.antiphon.internal.transport;

import io.helidon.common.buffers.BufferData;
import io.helidon.common.buffers.DataReader;
import io.helidon.common.buffers.DataWriter;
import io.helidon.common.context.Context;
import io.helidon.common.socket.PeerInfo;
import io.helidon.http.encoding.ContentEncodingContext;
import io.helidon.http.media.MediaContext;
import io.helidon.webserver.CloseConnectionException;
import io.helidon.webserver.ConnectionContext;
import io.helidon.webserver.ListenerConfig;
import io.helidon.webserver.ListenerContext;
import io.helidon.webserver.Router;
import io.helidon.webserver.http.DirectHandlers;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.Principal;
import java.security.cert.Certificate;
import java.util.Optional;
import java.util.concurrent.ExecutorService;

/// One of our connections, in the shape that Helidon's HTTP code works on.
record HelidonContext(
    Listener listenerContext,
    Router router,
    DataReader dataReader,
    Writer dataWriter,
    Peer remotePeer,
    Peer localPeer,
    boolean isSecure)
    implements ConnectionContext {

  /// What all connections share.
  record Listener(
      ListenerConfig config,
      DirectHandlers directHandlers,
      Context context,
      MediaContext mediaContext,
      ContentEncodingContext contentEncodingContext)
      implements ListenerContext {
    @Override
    public ExecutorService executor() {
      throw new UnsupportedOperationException("HTTP/1.1 runs on the reader alone");
    }
  }

  /// Makes no DNS look-up.
  record Peer(InetSocketAddress address) implements PeerInfo {
    @Override
    public String host() {
      return address.getHostString();
    }

    @Override
    public int port() {
      return address.getPort();
    }

    @Override
    public Optional<Principal> tlsPrincipal() {
      return Optional.empty();
    }

    @Override
    public Optional<Certificate[]> tlsCertificates() {
      return Optional.empty();
    }
  }

  record Writer(Transport transport) implements DataWriter {
    @Override
    public void write(BufferData buffer) {
      try {
        transport.write(ByteBuffer.wrap(buffer.readBytes()));
      } catch (IOException e) {
        throw new CloseConnectionException("The connection was lost", e);
      }
    }

    @Override
    public void write(BufferData... buffers) {
      write(BufferData.create(buffers));
    }

    @Override
    public void writeNow(BufferData buffer) {
      write(buffer);
    }

    @Override
    public void writeNow(BufferData... buffers) {
      write(buffers);
    }
  }

  /// Helidon passes a [CloseConnectionException] through a route without logging it.
  static DataReader reader(Transport transport) {
    return DataReader.create(
        () -> {
          try {
            ByteBuffer received = transport.read();
            if (received == null) {
              throw new CloseConnectionException("The client has gone");
            }
            byte[] copy = new byte[received.remaining()];
            received.get(copy);
            return copy;
          } catch (IOException e) {
            throw new CloseConnectionException("The connection was lost", e);
          }
        });
  }

  @Override
  public ExecutorService executor() {
    return listenerContext.executor();
  }

  @Override
  public String socketId() {
    return "http";
  }

  @Override
  public String childSocketId() {
    return remotePeer.host();
  }
}
