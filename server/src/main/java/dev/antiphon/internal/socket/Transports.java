package dev.antiphon.internal.socket;

import dev.antiphon.media.internal.pacing.Lateness;
import io.helidon.common.socket.HelidonSocket;
import io.helidon.common.socket.NioSocket;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/// Takes connections over from Helidon, and spreads them over one [Readiness] for each core.
final class Transports implements AutoCloseable {
  /// Helidon has no accessor for a connection's channel.
  private static final VarHandle CHANNEL;

  static {
    try {
      CHANNEL =
          MethodHandles.privateLookupIn(NioSocket.class, MethodHandles.lookup())
              .findVarHandle(NioSocket.class, "delegate", SocketChannel.class);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Antiphon needs its own version of Helidon, on the class path", e);
    }
  }

  private final Lateness lateness = new Lateness(System.nanoTime());
  private final List<Readiness> sweepers = new ArrayList<>();
  private final AtomicInteger taken = new AtomicInteger();

  Transports() {
    try {
      for (int i = 0; i < Runtime.getRuntime().availableProcessors(); i++) {
        sweepers.add(new Readiness(lateness));
      }
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  Transport takeOver(HelidonSocket socket) {
    if (socket.isSecure()) {
      return new TlsTransport(socket);
    }
    Readiness readiness = sweepers.get(Math.floorMod(taken.getAndIncrement(), sweepers.size()));
    return new PlainTransport((SocketChannel) CHANNEL.get((NioSocket) socket), readiness);
  }

  boolean isLate() {
    return lateness.isStanding(System.nanoTime());
  }

  @Override
  public void close() {
    sweepers.forEach(Readiness::close);
  }
}
