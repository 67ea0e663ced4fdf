package dev.antiphon.providers.internal.local;

import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession.RunOptions;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/// One model with its threads: loaded when first asked for, and freed once they have left it.
final class HostedModel<M extends AutoCloseable> {
  private static final System.Logger LOG = System.getLogger(HostedModel.class.getName());
  private static final int THREADS = Math.max(2, Runtime.getRuntime().availableProcessors() / 2);

  /// A request takes up to a second, so the last of these already waits longer than a caller will.
  private static final int QUEUED_PER_THREAD = 8;

  private static final Duration RUN_DEADLINE = Duration.ofSeconds(60);
  private static final Duration LOAD_DEADLINE = Duration.ofMinutes(5);

  private final InferencePool pool;
  private final ReentrantLock loading = new ReentrantLock();
  private final AtomicReference<@Nullable M> model = new AtomicReference<>();

  /// Finds the model's files, on the asking thread, and gives the job that loads them.
  @FunctionalInterface
  interface Source<M> {
    InferencePool.Job<M> locate() throws InterruptedException;
  }

  /// Work on the loaded model.
  @FunctionalInterface
  interface Use<M, T> {
    T apply(M model, RunOptions run) throws OrtException;
  }

  HostedModel(String name) {
    pool = new InferencePool(name, THREADS, THREADS * QUEUED_PER_THREAD);
  }

  /// Loads the model unless it is loaded. After a failure, the next call tries again.
  void load(Source<M> source) throws InterruptedException {
    loading.lockInterruptibly();
    try (var scope = new Scope()) {
      if (model.get() == null) {
        InferencePool.Job<M> loader = source.locate();
        pool.run(scope, LOAD_DEADLINE, run -> keep(loader.perform(run)));
      }
    } catch (StreamException e) {
      throw new IllegalStateException(e.getMessage(), e);
    } finally {
      loading.unlock();
    }
  }

  /// Runs on the pool's thread, so that the model is freed even if its loader was interrupted.
  private boolean keep(M loaded) {
    boolean first = model.compareAndSet(null, loaded);
    if (!first) {
      free(loaded);
    }
    return first;
  }

  /// The loaded model, for its parts that are plain Java.
  M get() {
    M loaded = model.get();
    if (loaded == null) {
      throw pool.closed();
    }
    return loaded;
  }

  <T> T run(Scope scope, Use<M, T> use) throws InterruptedException {
    return pool.run(scope, RUN_DEADLINE, run -> use.apply(get(), run));
  }

  void close() {
    try {
      // Freeing a model that is still running would crash the process.
      M loaded = pool.stop() ? model.getAndSet(null) : null;
      if (loaded != null) {
        free(loaded);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void free(AutoCloseable loaded) {
    try {
      loaded.close();
    } catch (Exception e) {
      LOG.log(System.Logger.Level.WARNING, "A speech model failed to close", e);
    }
  }
}
