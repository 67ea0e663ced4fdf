package dev.antiphon.internal.assembly;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/// Stops the servers of this process before a signal stops the JVM.
///
/// A shutdown hook alone would not do. It cannot tell SIGTERM from Ctrl-C, and it runs beside the
/// hooks that close the log and whatever an embedder's agents use.
final class StopSignals {
  private static final List<Shutdown> GUARDED = new CopyOnWriteArrayList<>();
  private static final List<TakenSignal> TAKEN = new ArrayList<>();

  static {
    // For `System.exit`, a second signal, and a JVM that lends no signals.
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> all(Shutdown::abort), "antiphon-shutdown"));
  }

  private StopSignals() {}

  static synchronized void guard(Shutdown server) {
    GUARDED.add(server);
    if (TAKEN.isEmpty()) {
      TakenSignal.take("TERM", signal -> stop(signal, Shutdown::drain)).ifPresent(TAKEN::add);
      TakenSignal.take("INT", signal -> stop(signal, Shutdown::now)).ifPresent(TAKEN::add);
    }
  }

  static synchronized void release(Shutdown server) {
    GUARDED.remove(server);
    if (GUARDED.isEmpty()) {
      giveBack();
    }
  }

  private static synchronized void giveBack() {
    TAKEN.forEach(TakenSignal::giveBack);
    TAKEN.clear();
  }

  /// A second signal finds the former handlers in place, which start the hook.
  private static void stop(TakenSignal signal, Consumer<Shutdown> how) {
    giveBack();
    all(how);
    signal.raise();
  }

  private static void all(Consumer<Shutdown> how) {
    List<Thread> threads =
        GUARDED.stream()
            .map(
                server -> Thread.ofPlatform().name("antiphon-stop").start(() -> how.accept(server)))
            .toList();
    try {
      for (Thread thread : threads) {
        thread.join(); // Each step of a shutdown has its own deadline.
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
