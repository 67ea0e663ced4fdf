package dev.antiphon.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.pacing.Lateness;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.junit.jupiter.api.Test;

class PlainTransportTest {
  @Test
  void bytesAreInputUntilTheyAreRead() throws Exception {
    var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (var poller = new SocketPoller(new Lateness(System.nanoTime()));
        var listening = ServerSocketChannel.open().bind(loopback);
        var client = SocketChannel.open(listening.getLocalAddress());
        var accepted = listening.accept()) {
      var transport = new PlainTransport(accepted, poller);
      assertThat(transport.hasInput()).isFalse();

      client.write(ByteBuffer.allocate(1));
      transport.awaitInput();
      assertThat(transport.hasInput()).isTrue();

      assertThat(transport.read()).isNotNull();
      assertThat(transport.hasInput()).isFalse();
    }
  }
}
