package dev.antiphon.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CodingErrorAction;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/// Sends pings, pongs and the close frame from a thread that lasts only as long as there are any,
/// so that whoever asks never waits for the client.
///
/// **When full.** One frame of each kind waits. A newer pong replaces an older, as the protocol
/// allows.
final class ControlSender {
  /// In the order of sending.
  private static final int[] OPCODES = {Rfc6455.PONG, Rfc6455.PING, Rfc6455.CLOSE};

  @SuppressWarnings("ArrayRecordComponent") // Frames are never compared.
  private record Frame(int opcode, byte[] payload) {}

  private final FrameWriter writer;
  private final Runnable onFailure;
  private final CountDownLatch closeSent = new CountDownLatch(1);
  private final Map<Integer, Frame> waiting = new HashMap<>();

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
    offer(new Frame(Rfc6455.PING, new byte[0]));
  }

  void pong(byte[] payload) {
    offer(new Frame(Rfc6455.PONG, payload));
  }

  void close(int code, String reason) {
    ByteBuffer payload = ByteBuffer.allocate(Rfc6455.MAX_CONTROL_BYTES).putShort((short) code);
    // The encoder stops at the last whole character that fits.
    UTF_8
        .newEncoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .encode(CharBuffer.wrap(reason), payload, true);
    offer(new Frame(Rfc6455.CLOSE, Arrays.copyOf(payload.array(), payload.position())));
  }

  /// Waits for the close frame to be written. The abort at the close deadline interrupts the wait.
  void awaitCloseSent() throws InterruptedException {
    closeSent.await();
  }

  private synchronized void offer(Frame frame) {
    waiting.put(frame.opcode(), frame);
    startIfNeeded();
  }

  private void startIfNeeded() {
    if (!busy && !waiting.isEmpty()) {
      busy = true;
      Thread.ofVirtual().name("socket-control").start(this::sendAll);
    }
  }

  private synchronized @Nullable Frame next() {
    for (int opcode : OPCODES) {
      if (waiting.containsKey(opcode)) {
        return waiting.remove(opcode);
      }
    }
    busy = false;
    return null;
  }

  private void sendAll() {
    try {
      for (Frame frame = next(); frame != null; frame = next()) {
        writer.add(frame.opcode(), frame.payload(), 0, frame.payload().length);
        writer.flush();
        if (frame.opcode() == Rfc6455.CLOSE) {
          closeSent.countDown();
        }
      }
    } catch (IOException | RuntimeException | Error _) {
      onFailure.run();
    }
  }
}
