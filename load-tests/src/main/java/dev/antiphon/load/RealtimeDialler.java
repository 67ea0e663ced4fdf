package dev.antiphon.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.StandardSocketOptions;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLContext;

/// Opens calls to one server.
///
/// @param key the server's API key, or empty
/// @param trust is used only for a `wss` URL
record RealtimeDialler(URI url, String key, SSLContext trust) {
  private static final Duration DEADLINE = Duration.ofSeconds(10);

  /// So that a slow reader's backlog reaches the server, and does not wait in the kernel.
  private static final int SLOW_RECEIVE_BUFFER = 8 << 10;

  private static final String USE_OPUS =
      """
      {"type":"session.update","session":{"type":"realtime","audio":{\
      "input":{"format":{"type":"audio/opus"}},"output":{"format":{"type":"audio/opus"}}}}}\
      """;

  /// An upgraded connection.
  ///
  /// @param received what followed the server's answer, with room to read on
  record Upgraded(LoadConnection connection, ByteBuffer received) {}

  Upgraded dial(boolean opus, boolean slow) throws IOException, InterruptedException {
    SocketChannel channel = SocketChannel.open();
    var upgrade = new FutureTask<>(() -> upgrade(channel, opus, slow));
    Thread.startVirtualThread(upgrade);
    try {
      return upgrade.get(DEADLINE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      channel.close();
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e.getCause());
    } catch (TimeoutException e) {
      channel.close();
      throw new IOException("no answer in " + DEADLINE.toSeconds() + " s", e);
    }
  }

  boolean isListening() throws IOException {
    try (var socket = new Socket()) {
      socket.connect(address(), (int) DEADLINE.toMillis());
      return true;
    } catch (ConnectException _) {
      return false;
    } catch (IOException e) {
      throw new IOException("cannot reach " + url.getRawAuthority() + ": " + e, e);
    }
  }

  private boolean isTls() {
    return url.getScheme().equals("wss");
  }

  private InetSocketAddress address() {
    int usual = isTls() ? 443 : 80;
    return new InetSocketAddress(url.getHost(), url.getPort() < 0 ? usual : url.getPort());
  }

  private Upgraded upgrade(SocketChannel channel, boolean opus, boolean slow) throws IOException {
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    if (slow) {
      channel.setOption(StandardSocketOptions.SO_RCVBUF, SLOW_RECEIVE_BUFFER);
    }
    channel.connect(address());
    LoadConnection connection =
        isTls() ? new TlsLoadConnection(channel, trust, url) : new LoadConnection(channel);
    connection.write(ISO_8859_1.encode(request(opus)));
    var received = ByteBuffer.allocate(2 * LoadConnection.READ_ROOM);
    String head = "";
    while (!head.contains("\r\n\r\n")) {
      if (received.remaining() < LoadConnection.READ_ROOM || connection.read(received) < 0) {
        throw new EOFException("the server did not answer the upgrade");
      }
      head = ISO_8859_1.decode(received.duplicate().flip()).toString();
    }
    if (!head.startsWith("HTTP/1.1 101")) {
      throw new ProtocolException(head.substring(0, head.indexOf('\r')));
    }
    received.flip().position(head.indexOf("\r\n\r\n") + 4).compact();
    if (opus) {
      connection.write(ClientFrames.masked(ClientFrames.TEXT, USE_OPUS.getBytes(ISO_8859_1)));
    }
    channel.configureBlocking(false);
    return new Upgraded(connection, received);
  }

  private String request(boolean opus) {
    byte[] nonce = new byte[16];
    ThreadLocalRandom.current().nextBytes(nonce);
    String query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
    return ("GET " + url.getRawPath() + query + " HTTP/1.1\r\n")
        + ("Host: " + url.getRawAuthority() + "\r\n")
        + "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
        + ("Sec-WebSocket-Key: " + Base64.getEncoder().encodeToString(nonce) + "\r\n")
        + (key.isEmpty() ? "" : "Authorization: Bearer " + key + "\r\n")
        + (opus ? "Sec-WebSocket-Protocol: antiphon.v1\r\n" : "")
        + "\r\n";
  }
}
