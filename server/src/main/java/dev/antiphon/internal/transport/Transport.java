package dev.antiphon.internal.transport;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/// How a connection's bytes travel: plainly, or through TLS.
///
/// **Threads.** The reader reads and closes; one thread at a time writes; any thread aborts. An
/// interrupt fails a read or write that is waiting, and ends the connection.
interface Transport {

  /// Blocks until bytes have come, and lends them, in a heap buffer, until the next read. Returns
  /// null once the client has gone.
  @Nullable ByteBuffer read() throws IOException;

  /// Whether the kernel holds bytes for the next read. Any thread may ask.
  boolean hasInput();

  /// Blocks until all that remains of a heap buffer has been taken.
  void write(ByteBuffer bytes) throws IOException;

  /// Fails the write in progress and all later ones, without blocking.
  void abort();

  /// May block until the reader is interrupted.
  void close();
}
