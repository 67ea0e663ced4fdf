package dev.antiphon.internal.transport;

import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// One WebSocket, from its handshake to its end: the [Socket] that a call holds, and the deadlines
/// that the watchdog keeps for it.
///
/// **Threads.** It is made on the reader, which calls [#open] and then [#end].
final class WebSocketConnection implements Socket {
  final SocketStream stream;
  final WaitTimer receiving = new WaitTimer();
  final ControlSender control;

  private final FrameWriter writer;
  private final WaitTimer sincePing = new WaitTimer();
  private final WaitTimer closing = new WaitTimer();

  // Set by closeAfter. Guarded by this.
  private final WaitTimer sinceCloseAfter = new WaitTimer();
  private Duration closeDelay = Duration.ZERO;
  private String closeReason = "";

  /// Null once the reader must no longer be interrupted. Guarded by this.
  private @Nullable Thread reader = Thread.currentThread();

  WebSocketConnection(SocketStream stream) {
    this.stream = stream;
    writer = new FrameWriter(stream);
    control = new ControlSender(writer, this::abort);
  }

  /// Lets frames go out, now that the handshake has been answered.
  void open() {
    sincePing.start();
    control.open();
  }

  boolean isClosing() {
    return closing.isRunning();
  }

  @Override
  public void sendText(byte[] utf8, int offset, int length) throws IOException {
    send(Rfc6455.TEXT, utf8, offset, length);
  }

  @Override
  public void sendBinary(byte[] bytes, int offset, int length) throws IOException {
    send(Rfc6455.BINARY, bytes, offset, length);
  }

  private void send(int opcode, byte[] bytes, int offset, int length) throws IOException {
    boolean added;
    try {
      added = !isClosing() && writer.add(opcode, bytes, offset, length);
    } catch (IOException e) {
      abort();
      throw e;
    }
    if (!added) {
      throw new IOException("The connection is closed");
    }
  }

  @Override
  public void flush() throws IOException {
    if (isClosing()) {
      throw new IOException("The connection is closed");
    }
    try {
      writer.flush();
    } catch (IOException e) {
      abort();
      throw e;
    }
  }

  @Override
  public boolean hasUnreadInput() {
    return !isClosing() && stream.hasUnreadInput();
  }

  @Override
  public void close(int code, String reason) {
    if (beginClosing()) {
      control.close(code, reason);
    }
  }

  @Override
  public synchronized void closeAfter(Duration delay, String reason) {
    closeDelay = delay;
    closeReason = reason;
    sinceCloseAfter.start();
  }

  @Override
  public synchronized void abort() {
    beginClosing();
    stream.abort();
    if (reader != null) {
      reader.interrupt();
    }
  }

  /// Releases the socket. The reader is not interrupted after this, so the listener can clean up.
  void end() {
    beginClosing();
    stream.close();
    synchronized (this) {
      reader = null;
    }
    Thread.interrupted();
  }

  /// Acts on any deadline that has passed. The watchdog calls it, and it never waits for I/O.
  synchronized void enforce(SocketTimeouts timeouts, long nowNanos) {
    if (closing.exceeds(timeouts.close(), nowNanos)
        || stream.writing.exceeds(timeouts.write(), nowNanos)
        || stream.reading.exceeds(timeouts.silence(), nowNanos)) {
      abort();
    } else if (receiving.exceeds(timeouts.message(), nowNanos)) {
      close(Rfc6455.POLICY_VIOLATION, "A message took too long to arrive");
    } else if (sinceCloseAfter.exceeds(closeDelay, nowNanos)) {
      close(Rfc6455.NORMAL, closeReason);
    } else if (sincePing.exceeds(timeouts.ping(), nowNanos)) {
      sincePing.start();
      control.ping();
    }
  }

  private synchronized boolean beginClosing() {
    boolean first = !isClosing();
    if (first) {
      closing.start();
    }
    return first;
  }
}
