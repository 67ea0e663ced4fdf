package dev.antiphon.providers.testing.http;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLSocket;

/// An HTTP server on loopback that can be killed and started again on its port.
///
/// **Threads.** Each connection and each HTTP/2 stream has a virtual thread. One thread at a time
/// may kill, restart or close it.
public final class SimulatorServer implements Closeable {
  private static final int BACKLOG = 4096;
  private static final Duration STOP_LIMIT = Duration.ofSeconds(10);

  /// Far less than a sentence, so that writes block if the client stops reading.
  private static final int SEND_BUFFER = 16 << 10;

  /// A connection's thread passes it on to the threads of its streams.
  private static final ThreadLocal<Socket> SERVED = new InheritableThreadLocal<>();

  /// Answers a request. If it throws, the stream is reset, or in HTTP/1.1 the connection is closed.
  /// Its thread is interrupted if the client cancels the stream.
  @FunctionalInterface
  public interface Handler {
    void handle(SimulatorRequest request, SimulatorResponse response)
        throws IOException, InterruptedException;
  }

  private final Transport transport;
  private final Handler handler;
  private final int port;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicInteger accepted = new AtomicInteger();
  private final BlockingQueue<String> violations = new ArrayBlockingQueue<>(100);
  private ServerSocket listener;
  private Thread acceptor;

  /// @param port 0 for any free one, unless it is to restart: then one from `Ports`
  public SimulatorServer(int port, Transport transport, Handler handler) throws IOException {
    this.transport = transport;
    this.handler = handler;
    listener = bind(port);
    this.port = listener.getLocalPort();
    acceptor = startAccepting(listener);
  }

  /// Such as `https://127.0.0.1:4000`.
  public String origin() {
    return (transport.tls() ? "https" : "http") + "://127.0.0.1:" + port;
  }

  /// How many connections it has ever accepted.
  public int acceptedConnections() {
    return accepted.get();
  }

  public int openConnections() {
    return sockets.size();
  }

  /// How clients have broken the protocol, since the last time that this was asked.
  public List<String> takeViolations() {
    var taken = new ArrayList<String>();
    violations.drainTo(taken);
    return taken;
  }

  /// Stops listening and resets every connection, as the death of its process would.
  public void kill() throws IOException {
    listener.close();
    try {
      acceptor.join(STOP_LIMIT);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    resetConnections();
  }

  /// Any thread may call it.
  public void resetConnections() {
    List.copyOf(sockets).forEach(SimulatorServer::reset);
  }

  /// For a handler: resets the connection that its request came on, and no other.
  public static void resetOwnConnection() {
    reset(SERVED.get());
  }

  private static void reset(Socket socket) {
    try (socket) {
      socket.setSoLinger(true, 0);
    } catch (IOException _) {
      // It had closed already.
    }
  }

  public void restart() throws IOException {
    listener = bind(port);
    acceptor = startAccepting(listener);
  }

  @Override
  public void close() throws IOException {
    kill();
  }

  private static ServerSocket bind(int port) throws IOException {
    var socket = new ServerSocket();
    try {
      socket.setReuseAddress(true);
      socket.bind(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port), BACKLOG);
      return socket;
    } catch (IOException e) {
      socket.close();
      throw new IOException("the simulator cannot have port " + port + ": " + e.getMessage(), e);
    }
  }

  private Thread startAccepting(ServerSocket from) {
    return Thread.startVirtualThread(() -> accept(from));
  }

  private void accept(ServerSocket from) {
    try {
      while (true) {
        Socket socket = from.accept();
        accepted.incrementAndGet();
        sockets.add(socket);
        Thread.startVirtualThread(() -> serve(socket));
      }
    } catch (IOException e) {
      if (!from.isClosed()) {
        violations.offer("it stopped accepting connections: " + e.getMessage());
      }
    }
  }

  private void serve(Socket socket) {
    SERVED.set(socket);
    try (socket) {
      socket.setTcpNoDelay(true);
      Socket connection = transport.tls() ? handshake(socket) : socket;
      if (connection instanceof SSLSocket tls && "h2".equals(tls.getApplicationProtocol())) {
        new Http2ServerConnection(tls, transport, handler).serve();
      } else {
        socket.setSendBufferSize(SEND_BUFFER);
        new Http1ServerConnection(connection).serve(handler);
      }
    } catch (ProtocolException e) {
      violations.offer(String.valueOf(e.getMessage()));
    } catch (IOException | InterruptedException _) {
      // A client may drop a connection at any time.
    } finally {
      sockets.remove(socket);
    }
  }

  private SSLSocket handshake(Socket socket) throws IOException {
    var factory = LoopbackCertificate.get().context().getSocketFactory();
    var tls = (SSLSocket) factory.createSocket(socket, null, true);
    tls.setHandshakeApplicationProtocolSelector(
        (_, offered) -> transport.maxStreams() > 0 && offered.contains("h2") ? "h2" : "http/1.1");
    tls.startHandshake();
    return tls;
  }
}
