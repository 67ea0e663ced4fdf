package dev.antiphon.internal.transport;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;

import dev.antiphon.media.internal.ring.ScratchPool;
import dev.antiphon.media.internal.ring.Signal;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/// Bytes straight on a channel, in blocking style, with a [SocketPoller] to say when to try.
///
/// A frame of audio then costs one system call. The JDK's own blocking read makes three: one that
/// finds nothing, one that arms its poller, and the one that succeeds.
final class PlainTransport implements Transport, SocketPoller.Watcher {
  /// Twelve `input_audio_buffer.append` events of 20 ms.
  static final int READ_BYTES = 16 * 1024;

  /// After this many a fast sender waits for the next sweep, so it cannot keep a carrier to itself.
  private static final int MAX_READS_IN_A_ROW = 16;

  private static final ScratchPool<ByteBuffer> BUFFERS =
      new ScratchPool<>(() -> ByteBuffer.allocate(READ_BYTES));

  private final SocketChannel channel;
  private final SocketPoller poller;
  private final Signal readable = new Signal();
  private final Signal writable = new Signal();
  private final SelectionKey key;
  private int readsInARow;

  /// What the last read returned, which is the reader's until its next.
  private @Nullable ByteBuffer lastRead;

  PlainTransport(SocketChannel channel, SocketPoller poller) throws IOException {
    this.channel = channel;
    this.poller = poller;
    key = poller.watch(channel, this);
  }

  /// Blocks until a read would not.
  void awaitInput() throws IOException {
    await(readable);
  }

  @Override
  public @Nullable ByteBuffer read() throws IOException {
    ByteBuffer received = lastRead;
    lastRead = null;
    int count = 0;
    if (received != null && received.limit() == READ_BYTES && ++readsInARow < MAX_READS_IN_A_ROW) {
      count = channel.read(received.clear());
    }
    while (received == null || count == 0) {
      if (received != null) {
        BUFFERS.giveBack(received);
      }
      readsInARow = 0;
      await(readable);
      received = BUFFERS.take();
      count = channel.read(received.clear());
    }
    lastRead = received;
    return count < 0 ? null : received.flip();
  }

  @Override
  public boolean hasInput() {
    try {
      return channel.socket().getInputStream().available() > 0;
    } catch (IOException _) {
      return false; // It is closed.
    }
  }

  @Override
  public void write(ByteBuffer bytes) throws IOException {
    channel.write(bytes);
    while (bytes.hasRemaining()) {
      try {
        key.interestOps(OP_READ | OP_WRITE).selector().wakeup();
      } catch (CancelledKeyException e) {
        throw new IOException("The connection is closed", e);
      }
      await(writable);
      channel.write(bytes);
    }
  }

  private void await(Signal signal) throws IOException {
    try {
      signal.await();
    } catch (InterruptedException _) {
      abort();
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The connection was aborted");
    }
  }

  @Override
  public void ready(SelectionKey ready) {
    int operations = ready.readyOps();
    if ((operations & OP_READ) != 0) {
      readable.wake();
    }
    if ((operations & OP_WRITE) != 0) {
      ready.interestOps(OP_READ);
      writable.wake();
    }
  }

  @Override
  public void abort() {
    try {
      channel.close();
    } catch (IOException _) {
      // It is closed all the same.
    }
    poller.releaseClosed();
    readable.wake();
    writable.wake();
  }

  @Override
  public void close() {
    abort();
  }
}
