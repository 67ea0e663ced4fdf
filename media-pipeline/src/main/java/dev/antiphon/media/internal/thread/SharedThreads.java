package dev.antiphon.media.internal.thread;

import java.lang.Thread.UncaughtExceptionHandler;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Makes the threads that all calls depend on. If one ends by throwing, every server of the process
/// is told, and stops. Any thread may use it.
public final class SharedThreads {
  private record Adopted(String name, BooleanSupplier isDead) {}

  private static final UncaughtExceptionHandler REPORT = SharedThreads::report;
  private static final List<Adopted> ADOPTED = new CopyOnWriteArrayList<>();

  /// An array, because iterating it allocates nothing when the heap is full.
  private static volatile UncaughtExceptionHandler[] watchers = {};

  private SharedThreads() {}

  public static Thread.Builder.OfVirtual virtual(String name) {
    return Thread.ofVirtual().name(name).uncaughtExceptionHandler(REPORT);
  }

  /// It is a daemon.
  public static Thread.Builder.OfPlatform platform(String name) {
    return Thread.ofPlatform().daemon().name(name).uncaughtExceptionHandler(REPORT);
  }

  /// Adds a thread that a library made, and that should last as long as the process.
  public static void adopt(String name, BooleanSupplier isDead) {
    ADOPTED.add(new Adopted(name, isDead));
  }

  /// The name of an adopted thread that has died, if any has.
  public static @Nullable String deadAdopted() {
    for (Adopted thread : ADOPTED) {
      if (thread.isDead().getAsBoolean()) {
        return thread.name();
      }
    }
    return null;
  }

  /// The watcher runs on the dying thread, and must neither block nor allocate.
  public static synchronized void watch(UncaughtExceptionHandler watcher) {
    watchers =
        Stream.concat(Stream.of(watchers), Stream.of(watcher))
            .toArray(UncaughtExceptionHandler[]::new);
  }

  public static synchronized void unwatch(UncaughtExceptionHandler watcher) {
    watchers =
        Stream.of(watchers)
            .filter(each -> !each.equals(watcher))
            .toArray(UncaughtExceptionHandler[]::new);
  }

  private static void report(Thread thread, Throwable cause) {
    UncaughtExceptionHandler[] current = watchers;
    for (UncaughtExceptionHandler watcher : current) {
      watcher.uncaughtException(thread, cause);
    }
    if (current.length == 0) {
      thread.getThreadGroup().uncaughtException(thread, cause);
    }
  }
}
