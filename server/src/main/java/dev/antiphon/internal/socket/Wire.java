package dev.antiphon.internal.socket;

import io.helidon.common.buffers.BufferData;
import io.helidon.common.buffers.DataReader;
import io.helidon.common.socket.HelidonSocket;
import io.helidon.common.socket.PlainSocket;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/// A connection's bytes, above Helidon's TLS if there is any.
///
/// **Threads.** The reader reads and closes; one thread at a time writes; any thread severs.
///
/// **Buffers.** The reader works straight on [#bytes], from [#position] up to [#limit].
final class Wire {
  private static final int READ_BYTES = 16 * 1024;

  final Stopwatch reading = new Stopwatch();
  final Stopwatch writing = new Stopwatch();

  byte[] bytes;
  int position;
  int limit;

  private final HelidonSocket socket;
  private final byte[] reused = new byte[READ_BYTES];
  private final BufferData reusedView = BufferData.create(reused);
  private volatile @Nullable Thread writer;
  private volatile boolean severed;

  /// Takes over from the HTTP parser, which may have read past the end of the request.
  Wire(HelidonSocket socket, DataReader parser) {
    this.socket = socket;
    limit = parser.available();
    bytes = limit == 0 ? reused : parser.readBytes(limit);
  }

  int readByte() throws IOException {
    awaitBytes();
    return bytes[position++] & 0xFF;
  }

  long readBigEndian(int byteCount) throws IOException {
    long value = 0;
    for (int i = 0; i < byteCount; i++) {
      value = value << 8 | readByte();
    }
    return value;
  }

  void skip(long count) throws IOException {
    for (long left = count; left > 0; ) {
      int step = (int) Math.min(left, awaitBytes());
      position += step;
      left -= step;
    }
  }

  /// Blocks until there is something to read, and says how much.
  int awaitBytes() throws IOException {
    while (position == limit) {
      refill();
    }
    return limit - position;
  }

  @SuppressWarnings("removal") // The replacement, `get`, allocates an array for every read.
  private void refill() throws IOException {
    int count;
    reading.start();
    try {
      if (socket instanceof PlainSocket) {
        bytes = reused;
        count = socket.read(reusedView.reset());
      } else {
        byte[] decrypted = socket.get();
        bytes = decrypted == null ? reused : decrypted;
        count = decrypted == null ? -1 : decrypted.length;
      }
    } catch (UncheckedIOException e) {
      throw new IOException("The connection was lost", e);
    } finally {
      reading.stop();
    }
    if (count < 0) {
      throw new EOFException("The client has gone");
    }
    position = 0;
    limit = count;
  }

  void write(BufferData data) throws IOException {
    writer = Thread.currentThread();
    writing.start();
    try {
      if (severed) {
        throw new IOException("The connection is closed");
      }
      socket.write(data);
    } catch (UncheckedIOException e) {
      throw new IOException("The connection was lost", e);
    } finally {
      writing.stop();
      writer = null;
    }
  }

  /// Fails the write in progress and all later ones, without blocking.
  void sever() {
    severed = true;
    Thread stuck = writer;
    if (!socket.isSecure()) {
      closeSocket();
    } else if (stuck != null) {
      // Closing TLS would queue behind this write. An interrupt closes the channel beneath it.
      stuck.interrupt();
    }
  }

  /// Under TLS this writes, so it can block until the reader is interrupted.
  void close() {
    sever();
    if (socket.isSecure()) {
      closeSocket();
    }
  }

  private void closeSocket() {
    try {
      socket.close();
    } catch (UncheckedIOException _) {
      // It was closed already.
    }
  }
}
