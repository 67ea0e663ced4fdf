package dev.antiphon.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/// Sends pings, pongs and the close frame from a short-lived thread, so that no caller waits for
/// the client.
///
/// **When full.** One frame of each kind waits. A newer pong replaces an older, as the protocol
/// allows.
final class ControlSender {

  private final FrameWriter writer;
  private final Runnable onFailure;
  private final CountDownLatch closeSent = new CountDownLatch(1);

  /// Payloads by opcode. The highest goes first, so the close frame is last.
  private final NavigableMap<Integer, byte[]> waiting = new TreeMap<>();

  /// Starts out true, since nothing may go before the answer to the handshake.
  private boolean busy = true;

  ControlSender(FrameWriter writer, Runnable onFailure) {
    this.writer = writer;
    this.onFailure = onFailure;
  }

  /// Called once the handshake has been answered.
  synchronized void open() {
    busy = false;
    startIfNeeded();
  }

  void ping() {
    offer(Rfc6455.PING, new byte[0]);
  }

  void pong(byte[] payload) {
    offer(Rfc6455.PONG, payload);
  }

  void close(int code, String reason) {
    ByteBuffer payload = ByteBuffer.allocate(Rfc6455.MAX_CONTROL_BYTES).putShort((short) code);
    // The encoder stops at the last whole character that fits.
    UTF_8
        .newEncoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .encode(CharBuffer.wrap(reason), payload, true);
    offer(Rfc6455.CLOSE, Arrays.copyOf(payload.array(), payload.position()));
  }

  /// Waits for the close frame to be written. The abort at the close deadline interrupts the wait.
  void awaitCloseSent() throws InterruptedException {
    closeSent.await();
  }

  private synchronized void offer(int opcode, byte[] payload) {
    waiting.put(opcode, payload);
    startIfNeeded();
  }

  private void startIfNeeded() {
    if (!busy && !waiting.isEmpty()) {
      busy = true;
      Thread.ofVirtual().name("socket-control").start(this::sendAll);
    }
  }

  private synchronized Map.@Nullable Entry<Integer, byte[]> next() {
    busy = !waiting.isEmpty();
    return waiting.pollLastEntry();
  }

  private void sendAll() {
    try {
      for (var frame = next(); frame != null; frame = next()) {
        writer.add(frame.getKey(), frame.getValue(), 0, frame.getValue().length);
        writer.flush();
        if (frame.getKey() == Rfc6455.CLOSE) {
          closeSent.countDown();
        }
      }
    } catch (IOException | RuntimeException | Error _) {
      onFailure.run();
    }
  }
}
