package dev.antiphon.providers.internal.http;

import java.io.IOException;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/// Finds a hang-up that the JDK's client has missed.
///
/// The client loses the end of the stream if it comes while a message is still being handed over:
/// no listener is called, and only a write will fail. So when a connection falls quiet after a
/// message, this writes a few pongs, which ask for no answer. A connection in use gets none.
final class HangUpProbe {
  private static final Executor SOON =
      CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS, Runnable::run);

  /// The first write only provokes a reset, which takes a round trip to fail a later one.
  private static final int PROBES = 4;

  private final AtomicInteger checksLeft = new AtomicInteger();
  private final Consumer<Throwable> hungUp;
  private volatile boolean wrote;

  HangUpProbe(Consumer<Throwable> hungUp) {
    this.hungUp = hungUp;
  }

  void received(WebSocket socket) {
    if (checksLeft.getAndSet(PROBES + 1) == 0) {
      SOON.execute(() -> check(socket));
    }
  }

  /// A message has been written, which does as well as a probe.
  void wrote() {
    wrote = true;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Its failure is reported.
  private void check(WebSocket socket) {
    if (socket.isOutputClosed()) {
      return;
    }
    int left = checksLeft.decrementAndGet();
    if (left < PROBES && !wrote) {
      socket
          .sendPong(ByteBuffer.allocate(0))
          .whenComplete(
              (_, failure) -> {
                Throwable cause =
                    failure instanceof CompletionException ? failure.getCause() : failure;
                if (cause instanceof IOException) {
                  hungUp.accept(cause);
                }
              });
    }
    wrote = false;
    if (left > 0) {
      SOON.execute(() -> check(socket));
    }
  }
}
