package dev.antiphon.load;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/// A call's connection. It blocks while it is dialled, and never once the driver has it.
class LoadConnection {
  /// The room that [#read] needs: one TLS record.
  static final int READ_ROOM = 17 << 10;

  final SocketChannel channel;

  LoadConnection(SocketChannel channel) {
    this.channel = channel;
  }

  /// Returns how many bytes came, or -1 at the end.
  int read(ByteBuffer into) throws IOException {
    return channel.read(into);
  }

  /// Whether [#read] may return buffered bytes although the socket has none.
  boolean hasBuffered() {
    return false;
  }

  /// One write. If it returns false the socket is full, and the rest must be offered again.
  boolean write(ByteBuffer bytes) throws IOException {
    channel.write(bytes);
    return !bytes.hasRemaining();
  }
}
