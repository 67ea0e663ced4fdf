package dev.antiphon.bench;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.antiphon.internal.socket.Accepted;
import dev.antiphon.internal.socket.Socket;
import dev.antiphon.internal.socket.SocketEndpoint;
import dev.antiphon.internal.socket.SocketListener;
import dev.antiphon.internal.socket.SocketServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/// Reads and unmasks one WebSocket frame the size of an append, from a real connection on loopback.
/// Frames come in bulk, so the time includes the kernel's copies but hardly any waking.
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class SocketBenchmark extends ShortRun {
  private static final int FRAMES = 256;
  private static final int PAYLOAD_BYTES = 1328;
  private static final int HEADER_BYTES = 8;
  private static final String UPGRADE =
      """
      GET /frames HTTP/1.1\r
      Host: localhost\r
      Upgrade: websocket\r
      Connection: Upgrade\r
      Sec-WebSocket-Version: 13\r
      Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r
      \r
      """;

  private final ByteBuffer frames =
      ByteBuffer.allocateDirect(FRAMES * (HEADER_BYTES + PAYLOAD_BYTES));
  private final Semaphore allRead = new Semaphore(0);
  private SocketServer server;
  private SocketChannel client;

  @Setup
  public void connect() throws IOException {
    byte[] payload = Noise.bytes(PAYLOAD_BYTES);
    while (frames.hasRemaining()) {
      // A whole binary message, masked, with a two-byte length.
      frames
          .putShort((short) 0x82FE)
          .putShort((short) PAYLOAD_BYTES)
          .putInt(0x37FA219D)
          .put(payload);
    }
    SocketEndpoint endpoint = _ -> new Accepted(null, PAYLOAD_BYTES, new Counter());
    server = SocketServer.start("127.0.0.1", 0, Map.of("/frames", endpoint), _ -> {});
    client =
        SocketChannel.open(
            new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), server.port()));
    client.socket().setTcpNoDelay(true);
    client.write(US_ASCII.encode(UPGRADE));
  }

  @TearDown
  public void close() throws IOException {
    client.close();
    server.close();
  }

  @Benchmark
  @OperationsPerInvocation(FRAMES)
  public void readFrame() throws IOException, InterruptedException {
    client.write(frames.rewind());
    if (!allRead.tryAcquire(10, TimeUnit.SECONDS)) {
      throw new IllegalStateException("The server did not deliver every frame");
    }
  }

  private final class Counter implements SocketListener {
    private int count;

    @Override
    public void binary(byte[] bytes, int offset, int length) {
      if (++count == FRAMES) {
        count = 0;
        allRead.release();
      }
    }

    @Override
    public void opened(Socket socket) {}

    @Override
    public void text(byte[] utf8, int offset, int length) {}

    @Override
    public void oversized(long limitBytes) {}

    @Override
    public void closed() {}
  }
}
