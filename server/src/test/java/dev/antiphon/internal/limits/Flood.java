package dev.antiphon.internal.limits;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.SocketFactory;

/// Clients with no key, each of which connects to a loopback port again whenever it is dropped.
final class Flood implements AutoCloseable {
  private static final Duration LONGEST = Duration.ofMinutes(2);
  private static final Duration BETWEEN_TRIES = Duration.ofMillis(100);

  /// What a client sends, after which it waits to be dropped.
  interface Act {
    void on(Socket socket) throws IOException;
  }

  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final AtomicInteger connections = new AtomicInteger();
  private final long endNanos = System.nanoTime() + LONGEST.toNanos();

  Flood(SocketFactory sockets, int port, int clients, Act act) {
    var address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    for (int i = 0; i < clients; i++) {
      threads.execute(() -> run(sockets, address, act));
    }
  }

  private void run(SocketFactory sockets, InetSocketAddress address, Act act) {
    try {
      while (System.nanoTime() - endNanos < 0) {
        try (Socket socket = sockets.createSocket()) {
          socket.connect(address);
          socket.setSoTimeout((int) LONGEST.toMillis());
          connections.incrementAndGet();
          act.on(socket);
          socket.getInputStream().transferTo(OutputStream.nullOutputStream());
        } catch (IOException _) {
          // Dropped, as it should be.
        }
        Thread.sleep(BETWEEN_TRIES);
      }
    } catch (InterruptedException _) {
      // The flood is over.
    }
  }

  int connections() {
    return connections.get();
  }

  @Override
  public void close() {
    threads.shutdownNow();
    threads.close();
  }
}
