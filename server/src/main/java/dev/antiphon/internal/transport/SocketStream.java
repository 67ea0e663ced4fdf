package dev.antiphon.internal.transport;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/// A connection's byte stream. It times each read and write for the watchdog.
///
/// **Threads.** The reader reads and closes; one thread at a time writes; any thread aborts.
///
/// **Buffers.** The reader works straight on [#bytes], from [#position] up to [#limit].
final class SocketStream {
  final WaitTimer reading = new WaitTimer();
  final WaitTimer writing = new WaitTimer();

  byte[] bytes;
  int position;
  int limit;

  private Transport transport;

  /// Takes over from the HTTP parser, which may have read some bytes past the end of the request.
  SocketStream(Transport transport, byte[] readAhead) {
    this.transport = transport;
    bytes = readAhead;
    limit = readAhead.length;
  }

  /// The reader may change the transport for another on the same channel, before the first write.
  void use(Transport next) {
    transport = next;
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

  @SuppressWarnings("ByteBufferBackingArray") // The offset is counted.
  private void refill() throws IOException {
    ByteBuffer received;
    reading.start();
    try {
      received = transport.read();
    } finally {
      reading.stop();
    }
    if (received == null) {
      throw new EOFException("The client has gone");
    }
    bytes = received.array();
    position = received.arrayOffset() + received.position();
    limit = position + received.remaining();
  }

  boolean hasUnreadInput() {
    return !reading.isRunning() || transport.hasInput();
  }

  void write(ByteBuffer data) throws IOException {
    writing.start();
    try {
      transport.write(data);
    } finally {
      writing.stop();
    }
  }

  /// Fails the write in progress and all later ones, without blocking.
  void abort() {
    transport.abort();
  }

  /// Under TLS this writes, so it can block until the reader is interrupted.
  void close() {
    transport.close();
  }
}
