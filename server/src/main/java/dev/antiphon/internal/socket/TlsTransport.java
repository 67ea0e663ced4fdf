package dev.antiphon.internal.socket;

import io.helidon.common.buffers.BufferData;
import io.helidon.common.socket.HelidonSocket;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/// Bytes above Helidon's TLS, which blocks on the channel itself.
final class TlsTransport implements Transport {
  private final HelidonSocket socket;
  private volatile @Nullable Thread writer;
  private volatile boolean severed;

  TlsTransport(HelidonSocket socket) {
    this.socket = socket;
  }

  @Override
  public @Nullable ByteBuffer read() throws IOException {
    try {
      byte[] decrypted = socket.get();
      return decrypted == null ? null : ByteBuffer.wrap(decrypted);
    } catch (UncheckedIOException e) {
      throw new IOException("The connection was lost", e);
    }
  }

  @Override
  @SuppressWarnings("ByteBufferBackingArray") // The offset is counted.
  public void write(ByteBuffer bytes) throws IOException {
    writer = Thread.currentThread();
    try {
      if (severed) {
        throw new IOException("The connection is closed");
      }
      int offset = bytes.arrayOffset() + bytes.position();
      socket.write(BufferData.create(bytes.array(), offset, bytes.remaining()));
    } catch (UncheckedIOException e) {
      throw new IOException("The connection was lost", e);
    } finally {
      writer = null;
    }
  }

  @Override
  public void sever() {
    severed = true;
    Thread stuck = writer;
    if (stuck != null) {
      // Closing TLS would queue behind this write. An interrupt closes the channel beneath it.
      stuck.interrupt();
    }
  }

  @Override
  public void close() {
    sever();
    try {
      socket.close();
    } catch (UncheckedIOException _) {
      // It was closed already.
    }
  }
}
