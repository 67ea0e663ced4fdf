package dev.antiphon.providers.internal.local;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession.RunOptions;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.FailureException;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/// The platform threads on which one model runs. Native code would pin a virtual thread's carrier.
///
/// **When full.** A request that finds the queue full, or is not answered by the deadline, fails
/// with the retryable code `busy`.
///
/// **Cancelling.** A request whose caller has gone leaves the queue, or stops at the model's next
/// operator, so that a barge-in frees the core.
final class InferencePool {
  private static final Duration CLOSE_DEADLINE = Duration.ofSeconds(10);

  private final String name;
  private final ThreadPoolExecutor threads;
  private final Set<Request<?>> requests = ConcurrentHashMap.newKeySet();

  /// Work that passes `run` to each of its model runs.
  @FunctionalInterface
  interface Job<T> {
    T perform(RunOptions run) throws OrtException, IOException;
  }

  InferencePool(String name, int threadCount, int queueCapacity) {
    this.name = name;
    threads =
        new ThreadPoolExecutor(
            threadCount,
            threadCount,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(queueCapacity),
            Thread.ofPlatform().name("local-" + name + "-", 1).daemon().factory());
  }

  /// Waits for the job's result.
  ///
  /// @throws InterruptedException also if the scope is cancelled
  <T> T run(Scope scope, Duration deadline, Job<T> job) throws InterruptedException {
    var request = new Request<>(job);
    requests.add(request);
    try (Scope waiting = scope.child()) {
      waiting.own(request::cancel);
      threads.execute(request.task);
      return request.task.get(deadline.toNanos(), TimeUnit.NANOSECONDS);
    } catch (RejectedExecutionException e) {
      throw threads.isShutdown() ? closed() : busy("its queue is full", e);
    } catch (TimeoutException e) {
      throw busy("no answer came in " + deadline.toSeconds() + " s", e);
    } catch (CancellationException e) {
      if (threads.isShutdown()) {
        throw closed();
      }
      throw new InterruptedException();
    } catch (ExecutionException e) {
      throw new StreamException("The local " + name + " failed: " + e.getCause(), "", false, e);
    } finally {
      requests.remove(request);
      threads.remove(request.task);
    }
  }

  /// The message has no colon, because the log withholds what follows one.
  private StreamException busy(String why, Exception cause) {
    String advice = ". Take fewer calls, add cores, or use a speech server.";
    String message = "The local " + name + " is busy (" + why + ")" + advice;
    return new FailureException(Failure.of(Failure.Kind.UNAVAILABLE, "busy", message), cause);
  }

  StreamException closed() {
    return new StreamException("The local " + name + " is closed");
  }

  /// Cancels every request, and says whether all threads have left the model.
  boolean stop() throws InterruptedException {
    threads.shutdown();
    requests.forEach(Request::cancel);
    return threads.awaitTermination(CLOSE_DEADLINE.toNanos(), TimeUnit.NANOSECONDS);
  }

  private static final class Request<T> {
    final FutureTask<T> task;

    /// Native memory that the worker frees; the lock keeps a canceller from using it afterwards.
    private @Nullable RunOptions running;

    Request(Job<T> job) {
      task = new FutureTask<>(() -> perform(job));
    }

    private T perform(Job<T> job) throws OrtException, IOException {
      Onnx.environment();
      try (var run = new RunOptions()) {
        try {
          setRunning(run);
          return job.perform(run);
        } finally {
          setRunning(null);
        }
      }
    }

    private synchronized void setRunning(@Nullable RunOptions run) {
      running = run;
      if (task.isCancelled()) {
        cancel();
      }
    }

    synchronized void cancel() {
      task.cancel(false);
      try {
        if (running != null) {
          running.setTerminate(true);
        }
      } catch (OrtException e) {
        throw new IllegalStateException("A model run could not be stopped", e);
      }
    }
  }
}
