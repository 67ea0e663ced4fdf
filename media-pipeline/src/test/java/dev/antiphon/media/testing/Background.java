package dev.antiphon.media.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;

/// Work on another thread, whose result or failure a test collects.
public final class Background<T> {
  public static final Duration PATIENCE = Duration.ofMinutes(1);

  private final FutureTask<T> task;
  private final Thread thread;

  public Background(boolean virtual, Callable<T> work) {
    task = new FutureTask<>(work);
    thread = (virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).start(task);
  }

  /// Starts the work on a virtual thread, and returns once it waits for something.
  public static <T> Background<T> blocked(Callable<T> work) {
    var background = new Background<>(true, work);
    awaitBlocked(background.thread);
    return background;
  }

  public static void awaitBlocked(Thread thread) {
    long deadline = deadline();
    while (thread.getState() != Thread.State.WAITING
        && thread.getState() != Thread.State.TIMED_WAITING) {
      assertThat(thread.isAlive() && System.nanoTime() - deadline < 0).as("it blocks").isTrue();
      LockSupport.parkNanos(100_000);
    }
  }

  public static long deadline() {
    return System.nanoTime() + PATIENCE.toNanos();
  }

  public void interrupt() {
    thread.interrupt();
  }

  public T result() throws InterruptedException, ExecutionException, TimeoutException {
    return task.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }
}
