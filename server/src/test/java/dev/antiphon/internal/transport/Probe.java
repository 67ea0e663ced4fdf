package dev.antiphon.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/// A listener that echoes binary messages and lets a test wait for what happened to it.
class Probe implements SocketListener {
  static final int LIMIT = 200_000;
  static final Duration NEVER = Duration.ofMinutes(10);
  static final Duration SOON = Duration.ofMillis(200);

  /// No deadline passes, so whatever ends a connection is what the test did.
  static final SocketTimeouts PATIENT = new SocketTimeouts(NEVER, NEVER, NEVER, NEVER);

  final AtomicInteger closings = new AtomicInteger();
  private final CompletableFuture<Socket> socket = new CompletableFuture<>();
  private final BlockingQueue<String> events = new LinkedBlockingQueue<>();

  SocketServer serve(SocketTimeouts timeouts) {
    return serve(_ -> new AcceptedUpgrade(null, LIMIT, this), timeouts);
  }

  static SocketServer serve(SocketEndpoint endpoint, SocketTimeouts timeouts) {
    return SocketServer.start("127.0.0.1", 0, Map.of("/call", endpoint), _ -> {}, timeouts, null);
  }

  Socket socket() throws Exception {
    return socket.get(60, TimeUnit.SECONDS);
  }

  void expect(String... expected) throws InterruptedException {
    for (String event : expected) {
      assertThat(events.poll(60, TimeUnit.SECONDS)).isEqualTo(event);
    }
  }

  void note(String event) {
    events.add(event);
  }

  /// Sends from a thread of its own until a send fails, and returns the bytes accepted so far.
  AtomicLong flood(CountDownLatch failed) throws Exception {
    Socket target = socket();
    var sent = new AtomicLong();
    Thread.startVirtualThread(
        () -> {
          byte[] audio = new byte[4000];
          try {
            while (sent.get() < 200_000_000) {
              target.sendBinary(audio, 0, audio.length);
              target.flush();
              sent.addAndGet(audio.length);
            }
          } catch (IOException _) {
            failed.countDown();
          }
        });
    return sent;
  }

  /// Waits until one write has been blocked for a while.
  void awaitStuckWrite() throws Exception {
    SocketStream stream = ((WebSocketConnection) socket()).stream;
    long deadline = System.nanoTime() + Duration.ofSeconds(60).toNanos();
    while (!stream.writing.exceeds(SOON, System.nanoTime())) {
      assertThat(deadline - System.nanoTime()).as("time left for a write to block").isPositive();
      Thread.sleep(10);
    }
  }

  @Override
  public void opened(Socket opened) {
    socket.complete(opened);
  }

  @Override
  public void text(byte[] utf8, int offset, int length) throws InterruptedException {
    note("text " + new String(utf8, offset, length, UTF_8));
  }

  @Override
  public void binary(byte[] bytes, int offset, int length) throws InterruptedException {
    try {
      socket.join().sendBinary(bytes, offset, length);
      socket.join().flush();
    } catch (IOException _) {
      note("echo failed");
    }
    Arrays.fill(bytes, offset, offset + length, (byte) -1);
  }

  @Override
  public void oversized(long limitBytes) {
    note("oversized " + limitBytes);
  }

  @Override
  public void closed() {
    closings.incrementAndGet();
    note(Thread.currentThread().isInterrupted() ? "closed while interrupted" : "closed");
  }
}
