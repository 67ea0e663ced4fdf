package dev.antiphon.internal.socket;

import dev.antiphon.media.internal.ring.Signal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;

/// Wakes the readers and writers of many connections, in sweeps.
///
/// Its thread is virtual, so the threads that it wakes follow it on the same carrier with no switch
/// in the kernel. Once they have run it rests, for longer the longer they took. Without that rest a
/// full carrier would never get to the threads that providers wake. Near its limit, a core thus
/// reads several frames of a call at once, and so holds more calls. The rest is the most that this
/// adds to a message's way in.
final class Readiness implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Readiness.class.getName());

  private static final long MIN_REST_NANOS = 1_000_000;
  private static final long MAX_REST_NANOS = 24_000_000;

  /// Reading then takes at most two fifths of a core, until the rest reaches its limit.
  private static final double REST_FOR_EACH_NANO_OF_WORK = 1.5;

  /// A wake-up costs as much as several frames, so more connections share each one.
  private static final long REST_NANOS_FOR_EACH_CONNECTION = 20_000;

  private static final int MAX_COUNTED_CONNECTIONS = 400;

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
    Thread.ofVirtual().name("socket-readiness").start(this::run);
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

  private void run() {
    var neverWoken = new Signal();
    try {
      while (true) {
        long rest = MAX_REST_NANOS;
        try {
          rest = sweep();
        } catch (IOException
            | OutOfMemoryError e) { // Every call here would go deaf without this thread.
          LOG.log(System.Logger.Level.ERROR, "A sweep of the sockets failed", e);
        }
        neverWoken.awaitUntil(System.nanoTime() + rest);
      }
    } catch (ClosedSelectorException | InterruptedException _) {
      // The server has stopped.
    }
  }

  /// Waits for work, has it done, and returns how long to rest.
  private long sweep() throws IOException {
    if (selector.select(TELL_WATCHER) == 0) {
      return 0;
    }
    long start = System.nanoTime();
    Thread.yield(); // To the back of this carrier's queue, behind the threads just woken.
    long forWork = (long) ((System.nanoTime() - start) * REST_FOR_EACH_NANO_OF_WORK);
    long forConnections =
        Math.min(selector.keys().size(), MAX_COUNTED_CONNECTIONS) * REST_NANOS_FOR_EACH_CONNECTION;
    return Math.clamp(Math.max(forWork, forConnections), MIN_REST_NANOS, MAX_REST_NANOS);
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
