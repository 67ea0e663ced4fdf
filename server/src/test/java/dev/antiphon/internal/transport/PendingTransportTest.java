package dev.antiphon.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.pacing.Lateness;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PendingTransportTest {
  private static final long TWO_SECONDS = TimeUnit.SECONDS.toNanos(2);

  /// A proxy's pooled connections are the oldest, and so the first to be looked at for room.
  @Test
  void theTimeToBeServedCountsFromEachRequest() throws Exception {
    var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (var poller = new SocketPoller(new Lateness(System.nanoTime()));
        var listening = ServerSocketChannel.open().bind(loopback);
        var client = SocketChannel.open(listening.getLocalAddress());
        var accepted = listening.accept()) {
      var transport =
          new PendingTransport(accepted, poller, PendingLimits.ofThisJvm(false), Probe.PATIENT);
      transport.open(null);

      long asked = System.nanoTime();
      client.write(ByteBuffer.allocate(1));
      assertThat(transport.read()).isNotNull();

      assertThat(transport.mayBeDropped(asked + TWO_SECONDS)).isFalse();
      assertThat(transport.mayBeDropped(System.nanoTime() + TWO_SECONDS + 1)).isTrue();
    }
  }
}
