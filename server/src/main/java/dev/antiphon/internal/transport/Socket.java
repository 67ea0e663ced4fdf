package dev.antiphon.internal.transport;

import java.io.IOException;
import java.time.Duration;

/// The sending side of a connection.
///
/// **Threads.** The call's one writer sends and flushes. Those block while the client is not
/// reading, until [SocketTimeouts#write] aborts the connection; they throw once it is closing.
/// Interrupting a thread that is writing aborts the connection too. Any thread may close or abort.
///
/// **Buffers.** A send copies its bytes. Sends are gathered and leave in one write at [#flush], or
/// sooner when there are many.
public interface Socket {
  void sendText(byte[] utf8, int offset, int length) throws IOException;

  void sendBinary(byte[] bytes, int offset, int length) throws IOException;

  void flush() throws IOException;

  /// Whether bytes have come that the listener has not finished with. Any thread may ask.
  boolean hasUnreadInput();

  /// Stops sends and deliveries, sends what is gathered and then a close frame, and aborts after
  /// [SocketTimeouts#close] if the client has not answered. It never blocks, and only the first
  /// call counts. The reason is cut to the 123 bytes that the frame holds.
  void close(int code, String reason);

  /// Closes with 1000 at the watchdog's first check after `delay`, unless this is called again.
  void closeAfter(Duration delay, String reason);

  /// Drops the connection now. It never blocks.
  void abort();
}
