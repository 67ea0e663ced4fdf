package dev.antiphon.internal.socket;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/// Wakes the readers and writers of many connections, in sweeps.
///
/// Its thread is virtual, so the threads that it wakes follow it on the same carrier with no switch
/// in the kernel. It rests after a sweep that found anything, which gathers the next frames into
/// one sweep, and lets threads that were woken from outside the carriers have their turn.
final class Readiness implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Readiness.class.getName());

  /// The most that this adds to a message's way in. After a quiet spell it adds nothing.
  private static final long REST_NANOS = 2_000_000;

  private static final Consumer<SelectionKey> TELL_WATCHER = Readiness::tell;

  /// Told on the sweeping thread, and again at each sweep for as long as the channel stays ready.
  interface Watcher {
    void ready(SelectionKey key);
  }

  private final Selector selector;

  Readiness() {
    try {
      selector = Selector.open();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Thread.ofVirtual().name("socket-readiness").start(this::sweep);
  }

  /// Makes the channel non-blocking, and watches it for input until it is closed.
  SelectionKey watch(SocketChannel channel, Watcher watcher) throws IOException {
    try {
      channel.configureBlocking(false);
      SelectionKey key = channel.register(selector, SelectionKey.OP_READ, watcher);
      selector.wakeup();
      return key;
    } catch (ClosedSelectorException | CancelledKeyException e) {
      throw new IOException("The server is stopping", e);
    }
  }

  /// A closed channel keeps its descriptor until the next sweep, so this starts one.
  void releaseClosed() {
    selector.wakeup();
  }

  private void sweep() {
    try {
      while (true) {
        if (selector.select(TELL_WATCHER) > 0) {
          LockSupport.parkNanos(REST_NANOS);
        }
      }
    } catch (ClosedSelectorException _) {
      // The server has stopped.
    } catch (IOException e) {
      LOG.log(System.Logger.Level.ERROR, "Sockets can no longer be watched", e);
      close(); // New connections are refused, and the watchdog ends the silent ones.
    }
  }

  private static void tell(SelectionKey key) {
    try {
      ((Watcher) key.attachment()).ready(key);
    } catch (CancelledKeyException _) {
      // Whoever closed it has woken its threads.
    }
  }

  @Override
  public void close() {
    try {
      selector.close();
    } catch (IOException _) {
      // It is closed all the same.
    }
  }
}
