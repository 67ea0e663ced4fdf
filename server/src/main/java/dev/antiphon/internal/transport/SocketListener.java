package dev.antiphon.internal.transport;

import dev.antiphon.internal.limits.CallMemory;
import dev.antiphon.internal.limits.HeapShare;
import org.jspecify.annotations.Nullable;

/// Receives one connection's messages.
///
/// **Threads.** Everything runs on the connection's reader, so a method that blocks holds back this
/// client alone. An abort interrupts it. A `LimitExceeded` closes with 1008. Any other exception is
/// logged and closes with 1011.
///
/// **Buffers.** A message arrives whole, in an array that is the transport's and is valid only
/// during the call. The listener may overwrite the message's range.
public interface SocketListener {
  void opened(Socket socket);

  /// Where its long messages are counted while they arrive.
  default CallMemory memory() {
    return HeapShare.OF_THIS_JVM.forNobody();
  }

  /// The bytes are not checked to be UTF-8: the parser that reads them does that in its one pass.
  void text(byte[] utf8, int offset, int length) throws InterruptedException;

  void binary(byte[] bytes, int offset, int length) throws InterruptedException;

  /// A message has passed the limit and is being skipped. The connection goes on, unless the
  /// message passes four times the limit, which closes it with 1009.
  void oversized(long limitBytes);

  /// A message is being skipped, because the server has no memory to spare for one so long.
  default void outOfRoom() {
    oversized(FrameReader.KEPT_BYTES);
  }

  /// The connection is about to be closed with 1008, because the client passed a rate limit.
  default void limitExceeded() {}

  /// The client has sent a close frame, before the server began to close.
  default void closedByClient(int code) {}

  /// Not null if the upgrade is accepted only to give this refusal in a close frame.
  default @Nullable Refusal refusal() {
    return null;
  }

  /// Runs exactly once, last, however the connection ends, and even if [#opened] never ran. By then
  /// every send fails at once.
  void closed();
}
