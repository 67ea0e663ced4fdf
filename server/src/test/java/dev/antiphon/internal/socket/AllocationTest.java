package dev.antiphon.internal.socket;

import static dev.antiphon.testing.RawSocketClient.BINARY;
import static dev.antiphon.testing.RawSocketClient.FIN;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.antiphon.testing.RawSocketClient;
import io.helidon.common.buffers.DataReader;
import io.helidon.common.socket.PlainSocket;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

/// Echoes frames over streams in memory, which leaves out what the JDK allocates to park a thread.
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
        new java.net.Socket() {
          @Override
          public InputStream getInputStream() {
            return new ByteArrayInputStream(sent.toByteArray());
          }

          @Override
          public OutputStream getOutputStream() {
            return echoed;
          }
        };
    var wire = new Wire(PlainSocket.server(memory, "a", "b"), DataReader.create(() -> null));
    var delivery = new Delivery(new Connection(wire), new Accepted(null, 1000, new Probe()));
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
