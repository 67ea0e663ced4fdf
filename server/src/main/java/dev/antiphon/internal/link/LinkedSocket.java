package dev.antiphon.internal.link;

import dev.antiphon.internal.limits.LimitExceeded;
import dev.antiphon.internal.transport.Socket;
import dev.antiphon.internal.transport.SocketListener;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/// A client's WebSocket on another node, where a [ForwardingListener] has it.
public final class LinkedSocket implements Socket {
  private static final int POLICY_VIOLATION = 1008;
  private static final int MAX_GATHERED_BYTES = 64 * 1024;

  private final Link link;

  // The writer's own.
  private final List<byte[]> gathered = new ArrayList<>();
  private int gatheredBytes;

  private LinkedSocket(Link link) {
    this.link = link;
  }

  /// Is the listener's reader, until the link ends. The caller then runs [SocketListener#closed].
  public static void read(Link link, SocketListener listener)
      throws IOException, InterruptedException {
    var socket = new LinkedSocket(link);
    listener.opened(socket);
    try {
      while (true) {
        byte[] message = link.receive();
        switch (Forwarded.of(message)) {
          case TEXT -> listener.text(message, 1, message.length - 1);
          case BINARY -> listener.binary(message, 1, message.length - 1);
          case OVERSIZED -> listener.oversized(Long.parseLong(Forwarded.textOf(message)));
          case CLOSE -> link.close();
        }
      }
    } catch (LimitExceeded e) {
      socket.close(POLICY_VIOLATION, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public void sendText(byte[] utf8, int offset, int length) throws IOException {
    gather(Forwarded.TEXT.with(utf8, offset, length));
  }

  @Override
  public void sendBinary(byte[] bytes, int offset, int length) throws IOException {
    gather(Forwarded.BINARY.with(bytes, offset, length));
  }

  private void gather(byte[] message) throws IOException {
    gathered.add(message);
    gatheredBytes += message.length;
    if (gatheredBytes > MAX_GATHERED_BYTES) {
      flush();
    }
  }

  @Override
  public boolean hasUnreadInput() {
    return false; // It carries no audio.
  }

  @Override
  public void flush() throws IOException {
    try {
      if (!gathered.isEmpty()) {
        link.send(gathered);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("Interrupted while sending", e);
    } finally {
      gathered.clear();
      gatheredBytes = 0;
    }
  }

  /// Unlike a real socket, it drops what has not been flushed.
  @Override
  public void close(int code, String reason) {
    link.closeAfter(List.of(Forwarded.CLOSE.with(code + reason)));
  }

  @Override
  public void closeAfter(Duration delay, String reason) {
    throw new UnsupportedOperationException("A linked socket has no watchdog");
  }

  @Override
  public void abort() {
    link.close();
  }
}
