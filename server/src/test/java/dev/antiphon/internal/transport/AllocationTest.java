package dev.antiphon.internal.transport;

import static dev.antiphon.testing.RawSocketClient.BINARY;
import static dev.antiphon.testing.RawSocketClient.FIN;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.antiphon.testing.RawSocketClient;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

/// Echoes frames over a transport in memory, which leaves out what the JDK allocates to park a
/// thread.
class AllocationTest {
  private static final int FRAMES = 10_000;
  private static final int FRAME_BYTES = 640;

  @Test
  void anEchoedFrameAllocatesNothing() throws Exception {
    echoAll(); // Loads classes and links call sites.
    assertThat(echoAll()).as("bytes for all frames together").isLessThan(FRAMES);
  }

  private static long echoAll() throws Exception {
    var sent = new ByteArrayOutputStream();
    for (int i = 0; i < FRAMES; i++) {
      sent.writeBytes(RawSocketClient.frame(FIN | BINARY, new byte[FRAME_BYTES]));
    }
    var echoed = new ByteArrayOutputStream(sent.size());
    var memory =
        new Transport() {
          final ByteBuffer input = ByteBuffer.wrap(sent.toByteArray()).limit(0);

          @Override
          public boolean hasInput() {
            return true;
          }

          @Override
          public ByteBuffer read() {
            input.position(input.limit()).limit(Math.min(input.capacity(), input.limit() + 8192));
            return input.hasRemaining() ? input : null;
          }

          @Override
          @SuppressWarnings("ByteBufferBackingArray")
          public void write(ByteBuffer bytes) {
            echoed.write(bytes.array(), bytes.position(), bytes.remaining());
          }

          @Override
          public void abort() {}

          @Override
          public void close() {}
        };
    var stream = new SocketStream(memory, new byte[0]);
    var delivery =
        new MessageDispatcher(
            new WebSocketConnection(stream), new AcceptedUpgrade(null, 1000, new Probe()));
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    long before = threads.getCurrentThreadAllocatedBytes();
    long allocated = Long.MAX_VALUE;
    try {
      delivery.run();
    } catch (EOFException _) {
      allocated = threads.getCurrentThreadAllocatedBytes() - before;
    }
    assertThat(echoed.size()).isEqualTo(FRAMES * (FRAME_BYTES + 4));
    return allocated;
  }
}
