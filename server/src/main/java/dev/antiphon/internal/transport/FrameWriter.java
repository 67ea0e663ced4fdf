package dev.antiphon.internal.transport;

import dev.antiphon.media.internal.ring.ScratchPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Gathers frames in a borrowed buffer and writes them out.
///
/// **Threads.** The call's writer and the [ControlSender] take turns, a whole frame at a time. The
/// watchdog bounds each write, and so the wait for the lock.
final class FrameWriter {
  /// Holds a paced burst: up to 200 ms of 24 kHz PCM in base64, and the events around it.
  private static final int BUFFER_BYTES = 16 * 1024;

  private static final int MAX_HEADER_BYTES = 10;

  private static final ScratchPool<ByteBuffer> BUFFERS =
      new ScratchPool<>(() -> ByteBuffer.allocate(BUFFER_BYTES));

  private final SocketStream stream;

  /// Null while nothing waits to be written.
  private @Nullable ByteBuffer buffered;

  private boolean closed;

  FrameWriter(SocketStream stream) {
    this.stream = stream;
  }

  /// Adds a frame, unless a close frame has gone before it, and says whether it did.
  synchronized boolean add(int opcode, byte[] payload, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, payload.length);
    if (closed) {
      return false;
    }
    closed = opcode == Rfc6455.CLOSE;
    addHeader(withRoomFor(MAX_HEADER_BYTES), opcode, length);
    for (int done = 0; done < length; ) {
      ByteBuffer buffer = withRoomFor(1);
      int step = Math.min(length - done, buffer.remaining());
      buffer.put(payload, offset + done, step);
      done += step;
    }
    return true;
  }

  private ByteBuffer withRoomFor(int bytes) throws IOException {
    if (buffered != null && buffered.remaining() < bytes) {
      flush();
    }
    if (buffered == null) {
      buffered = BUFFERS.take().clear();
    }
    return buffered;
  }

  synchronized void flush() throws IOException {
    ByteBuffer buffer = buffered;
    if (buffer != null) {
      buffered = null;
      stream.write(buffer.flip());
      BUFFERS.giveBack(buffer);
    }
  }

  private static void addHeader(ByteBuffer buffer, int opcode, int length) {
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
