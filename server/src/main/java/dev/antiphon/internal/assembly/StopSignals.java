package dev.antiphon.internal.assembly;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import sun.misc.Signal;
import sun.misc.SignalHandler;

/// Stops the servers of this process before a signal stops the JVM.
///
/// A shutdown hook alone would not do. It cannot tell SIGTERM from Ctrl-C, and it runs beside the
/// hooks that close the log and whatever an embedder's agents use. The JDK exports
/// `sun.misc.Signal` because it has no other way to handle a signal.
final class StopSignals {
  private static final System.Logger LOG = System.getLogger(StopSignals.class.getName());
  private static final List<Shutdown> GUARDED = new CopyOnWriteArrayList<>();
  private static final Map<Signal, SignalHandler> FORMER_HANDLERS = new HashMap<>();

  static {
    // For `System.exit`, a second signal, and a JVM that refuses signal handlers.
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> all(Shutdown::abort), "antiphon-shutdown"));
  }

  private StopSignals() {}

  static synchronized void guard(Shutdown server) {
    GUARDED.add(server);
    if (FORMER_HANDLERS.isEmpty()) {
      handle("TERM", Shutdown::drain);
      handle("INT", Shutdown::now);
    }
  }

  /// The JVM refuses under `-Xrs`, and a trimmed runtime may lack the module `jdk.unsupported`.
  private static void handle(String name, Consumer<Shutdown> how) {
    try {
      var signal = new Signal(name);
      FORMER_HANDLERS.put(signal, Signal.handle(signal, _ -> stop(signal, how)));
    } catch (IllegalArgumentException | NoClassDefFoundError e) {
      LOG.log(System.Logger.Level.WARNING, "SIG" + name + " will not wait for calls", e);
    }
  }

  static synchronized void release(Shutdown server) {
    GUARDED.remove(server);
    if (GUARDED.isEmpty()) {
      restoreHandlers();
    }
  }

  private static synchronized void restoreHandlers() {
    for (var former : FORMER_HANDLERS.entrySet()) {
      Signal.handle(former.getKey(), former.getValue());
    }
    FORMER_HANDLERS.clear();
  }

  /// A second signal finds the former handlers in place, which start the hook.
  private static void stop(Signal signal, Consumer<Shutdown> how) {
    restoreHandlers();
    all(how);
    Signal.raise(signal);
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
