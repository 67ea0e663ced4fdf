package dev.antiphon.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.pacing.Lateness;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class PendingTransportTest {
  private static final long TWO_SECONDS = TimeUnit.SECONDS.toNanos(2);

  @Test
  @Timeout(60)
  void aRequestThatWaitsToBeReadIsNotDroppedForRoom() throws Exception {
    var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (var listening = ServerSocketChannel.open().bind(loopback);
        var client = SocketChannel.open(listening.getLocalAddress());
        var accepted = listening.accept()) {
      PendingTransport transport;
      try (var poller = new SocketPoller(new Lateness(System.nanoTime()))) {
        transport =
            new PendingTransport(accepted, poller, PendingLimits.ofThisJvm(false), Probe.PATIENT);
      } // Nothing wakes the reader now.
      transport.open(null);
      var read = new FutureTask<>(transport::read);
      Thread reader = Thread.startVirtualThread(read);
      while (reader.getState() != Thread.State.WAITING && reader.isAlive()) {
        Thread.sleep(1);
      }
      assertThat(transport.mayBeDropped(System.nanoTime() + TWO_SECONDS)).isTrue();

      client.write(ByteBuffer.allocate(1));
      while (!transport.hasInput()) {
        Thread.sleep(1);
      }

      assertThat(transport.mayBeDropped(System.nanoTime() + TWO_SECONDS)).isFalse();
      reader.interrupt();
    }
  }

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
