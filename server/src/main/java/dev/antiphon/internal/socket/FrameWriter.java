package dev.antiphon.internal.socket;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;

/// Gathers frames in one reused buffer and writes them out.
///
/// **Threads.** The call's writer and the [ControlSender] take turns, a whole frame at a time. The
/// watchdog bounds each write, and so the wait for a turn.
final class FrameWriter {
  /// Holds a paced burst: up to 100 ms of 24 kHz PCM in base64. A reply's first takes two writes.
  private static final int BUFFER_BYTES = 7 * 1024;

  private static final int MAX_HEADER_BYTES = 10;

  private final Wire wire;
  private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
  private boolean closed;

  FrameWriter(Wire wire) {
    this.wire = wire;
  }

  /// Adds a frame, unless a close frame has gone before it, and says whether it did.
  synchronized boolean add(int opcode, byte[] payload, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, payload.length);
    if (closed) {
      return false;
    }
    closed = opcode == Rfc6455.CLOSE;
    if (buffer.remaining() < MAX_HEADER_BYTES) {
      flush();
    }
    addHeader(opcode, length);
    for (int done = 0; done < length; ) {
      if (buffer.remaining() == 0) {
        flush();
      }
      int step = Math.min(length - done, buffer.remaining());
      buffer.put(payload, offset + done, step);
      done += step;
    }
    return true;
  }

  synchronized void flush() throws IOException {
    if (buffer.position() > 0) {
      try {
        wire.write(buffer.flip());
      } finally {
        buffer.clear();
      }
    }
  }

  private void addHeader(int opcode, int length) {
    buffer.put((byte) (Rfc6455.FINAL_BIT | opcode));
    if (length < Rfc6455.LENGTH_IN_2_BYTES) {
      buffer.put((byte) length);
    } else if (length <= 0xFFFF) {
      buffer.put((byte) Rfc6455.LENGTH_IN_2_BYTES).putChar((char) length);
    } else {
      buffer.put((byte) Rfc6455.LENGTH_IN_8_BYTES).putLong(length);
    }
  }
}
