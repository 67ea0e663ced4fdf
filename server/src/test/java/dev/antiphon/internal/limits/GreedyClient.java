package dev.antiphon.internal.limits;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.RawSocketClient.Answer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/// A client of any dialect that sends what it is given, and keeps only errors and the close frame.
final class GreedyClient implements AutoCloseable {
  private static final String MARKER = "the-end";

  private final RawSocketClient socket;
  private final BlockingQueue<String> refusals = new LinkedBlockingQueue<>();
  private volatile boolean ended;
  private volatile long firstRefusalNanos;
  private long firstSentNanos;

  private GreedyClient(RawSocketClient socket) {
    this.socket = socket;
  }

  /// Waits out a server that is late, or has yet to see earlier clients go.
  static GreedyClient open(int port, String path, String... headers) throws Exception {
    long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
    while (true) {
      var socket = RawSocketClient.connect(port);
      Answer answer = socket.upgrade(path, headers);
      if (answer.status() == 101) {
        return new GreedyClient(socket);
      }
      socket.close();
      assertThat(answer.status()).as(answer.body()).isIn(429, 503);
      assertThat(System.nanoTime() - deadline).as(answer.body()).isNegative();
      Thread.sleep(100);
    }
  }

  static byte[] text(String message) {
    return RawSocketClient.frame(
        RawSocketClient.FIN | RawSocketClient.TEXT, message.getBytes(UTF_8));
  }

  /// Until this, the server's answers pile up.
  GreedyClient reading() {
    Thread.ofPlatform().daemon().start(this::read);
    return this;
  }

  private void read() {
    try {
      while (!ended) {
        RawSocketClient.Frame frame = socket.read();
        if (frame.opcode() == RawSocketClient.CLOSE) {
          refused(frame.closeCode() + " " + frame.closeReason());
          ended = true;
        } else if (frame.payload().length < 1_000 && frame.text().contains("\"type\":\"error\"")) {
          refused(frame.text());
        }
      }
    } catch (IOException e) {
      refused(e.toString());
      ended = true;
    }
  }

  private void refused(String how) {
    if (firstRefusalNanos == 0 && !how.contains(MARKER)) {
      firstRefusalNanos = System.nanoTime();
    }
    refusals.add(how);
  }

  /// Stops early if the server closes the connection.
  void send(byte[] bytes, int times) {
    firstSentNanos = firstSentNanos == 0 ? System.nanoTime() : firstSentNanos;
    try {
      for (int i = 0; i < times && !ended; i++) {
        socket.write(bytes);
      }
    } catch (IOException _) {
      // The reader has the reason.
    }
  }

  void send(String message) {
    send(text(message), 1);
  }

  String nextRefusal() throws InterruptedException {
    String next = refusals.poll(1, TimeUnit.MINUTES);
    assertThat(next).as("a refusal").isNotNull();
    return next;
  }

  /// In a Realtime call that goes on: the errors for all that has been sent.
  List<String> errors() throws InterruptedException {
    send("{\"type\":\"" + MARKER + "\"}");
    var errors = new ArrayList<String>();
    for (String next = nextRefusal(); !next.contains(MARKER); next = nextRefusal()) {
      assertThat(next).startsWith("{");
      errors.add(next);
    }
    return errors;
  }

  /// From its first byte to its first refusal, or 0 if it had none.
  long millisToRefusal() {
    return firstRefusalNanos == 0 ? 0 : (firstRefusalNanos - firstSentNanos) / 1_000_000;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
