package dev.antiphon.internal.audio.in;

import static java.lang.System.Logger.Level.ERROR;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.antiphon.media.internal.thread.SharedThreads;
import dev.antiphon.turn.AcousticClassifier;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/// Runs the acoustic classifier for all calls, on processor time that they leave over.
///
/// **Threads.** Any may submit. Each worker takes what is waiting, newest first, and has its
/// [BackgroundThread] classify it. Callbacks run on the worker, at ordinary priority, and must not
/// block. A pause that is refused is reported on the thread that submits it.
///
/// **When full.** A pause that finds the queue full, or has waited too long, is dropped as late.
public final class PauseScorer implements AutoCloseable {
  /// What became of a pause. A late one may still have had a result, after the shortest wait.
  public enum Outcome {
    SCORED,
    LATE,
    FAILED
  }

  static final int CAPACITY = 64;
  static final int MAX_BATCH = 4;
  static final Duration MAX_WAIT = Duration.ofMillis(250);

  private static final System.Logger LOG = System.getLogger(PauseScorer.class.getName());

  /// A score that takes longer than this comes after the turn's wait has been chosen.
  private static final Duration MAX_RUN = Duration.ofSeconds(1);

  /// So long a rest means a busy processor, on which a whole batch would finish too late.
  private static final Duration LONG_REST = Duration.ofMillis(100);

  private static final Duration MAX_WINDOW = Duration.ofSeconds(8);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);
  private static final int CORES_PER_WORKER = 2;
  private static final int MAX_WORKERS = 8;

  @SuppressWarnings("ArrayRecordComponent") // The submitter gives the audio away.
  private record Pause(short[] audio, DoubleConsumer result, long submittedNanos) {}

  private final AcousticClassifier classifier;
  private final Consumer<Outcome> outcomes;
  private final LongSupplier clock;
  private final Duration maxRun;
  private final int windowSamples;
  private final List<Thread> workers = new ArrayList<>();

  /// Newest first.
  private final Deque<Pause> waiting = new ConcurrentLinkedDeque<>();

  private final Semaphore room = new Semaphore(CAPACITY);
  private final Semaphore arrivals = new Semaphore(0);
  private final AtomicBoolean failureLogged = new AtomicBoolean();
  private volatile boolean closed;

  /// @param outcomes told once of each pause, unless it is still pending at [#close]
  public PauseScorer(AcousticClassifier classifier, Consumer<Outcome> outcomes) {
    this(
        classifier,
        outcomes,
        Math.clamp(Runtime.getRuntime().availableProcessors() / CORES_PER_WORKER, 1, MAX_WORKERS),
        System::nanoTime,
        MAX_RUN);
  }

  PauseScorer(
      AcousticClassifier classifier,
      Consumer<Outcome> outcomes,
      int threads,
      LongSupplier clock,
      Duration maxRun) {
    Duration window = classifier.window();
    if (!window.isPositive() || window.compareTo(MAX_WINDOW) > 0) {
      throw new IllegalArgumentException(
          "An acoustic classifier's window must be over 0 and at most 8 s, not " + window);
    }
    this.classifier = classifier;
    this.outcomes = outcomes;
    this.clock = clock;
    this.maxRun = maxRun;
    windowSamples =
        (int) Math.ceilDiv(window.toNanos() * AcousticClassifier.SAMPLE_RATE, 1_000_000_000L);
    for (int i = 0; i < threads; i++) {
      workers.add(SharedThreads.platform("antiphon-pauses-" + i).start(this::work));
    }
  }

  /// How much audio, at 16 kHz, a pause should have.
  public int windowSamples() {
    return windowSamples;
  }

  /// Never blocks. The caller must not change the audio afterwards.
  ///
  /// @param result given the probability that the turn has ended, if the pause is scored
  public void submit(short[] audio, DoubleConsumer result) {
    if (closed || !room.tryAcquire()) {
      outcomes.accept(Outcome.LATE);
      return;
    }
    waiting.addFirst(new Pause(audio, result, clock.getAsLong()));
    arrivals.release();
  }

  @Override
  public void close() {
    closed = true;
    workers.forEach(Thread::interrupt);
    try {
      for (Thread worker : workers) {
        worker.join(STOP_TIMEOUT);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    waiting.clear();
  }

  private void work() {
    try (var background =
        new BackgroundThread(Thread.currentThread().getName() + "-model", clock)) {
      int limit = MAX_BATCH;
      while (!closed) {
        arrivals.acquire();
        List<Pause> batch = takeBatch(limit);
        if (!batch.isEmpty()) {
          score(batch, background);
          long rest = background.takeRestNanos();
          limit = rest < LONG_REST.toNanos() ? MAX_BATCH : 1;
          NANOSECONDS.sleep(rest);
        }
      }
    } catch (InterruptedException e) {
      if (!closed) {
        throw new IllegalStateException(e);
      }
    }
  }

  /// Takes the newest pauses, and drops those that are late. The caller has claimed one arrival.
  private List<Pause> takeBatch(int limit) {
    var batch = new ArrayList<Pause>(limit);
    do {
      Pause pause = isLate(waiting.peekLast()) ? waiting.pollLast() : waiting.pollFirst();
      if (pause == null) {
        break;
      }
      room.release();
      if (isLate(pause)) {
        outcomes.accept(Outcome.LATE);
      } else {
        batch.add(pause);
      }
    } while (batch.size() < limit && arrivals.tryAcquire());
    return batch;
  }

  private boolean isLate(@Nullable Pause pause) {
    return pause != null && clock.getAsLong() - pause.submittedNanos() > MAX_WAIT.toNanos();
  }

  private void score(List<Pause> batch, BackgroundThread background) throws InterruptedException {
    List<short[]> audio = batch.stream().map(Pause::audio).toList();
    double[] scores;
    try {
      scores = background.call(() -> checked(classifier.classify(audio), audio.size()), maxRun);
    } catch (TimeoutException _) {
      batch.forEach(_ -> outcomes.accept(Outcome.LATE));
      return;
    } catch (ExecutionException e) {
      logOnce(e.getCause());
      batch.forEach(_ -> outcomes.accept(Outcome.FAILED));
      return;
    }
    for (int i = 0; i < scores.length; i++) {
      outcomes.accept(deliver(batch.get(i), scores[i]));
    }
  }

  private Outcome deliver(Pause pause, double score) {
    try {
      pause.result().accept(score);
      return isLate(pause) ? Outcome.LATE : Outcome.SCORED;
    } catch (RuntimeException e) { // One call's fault must not stop the server.
      LOG.log(ERROR, "A call did not take its pause's score", e);
      return Outcome.FAILED;
    }
  }

  private static double[] checked(double @Nullable [] scores, int count) {
    if (scores == null
        || scores.length != count
        || !Arrays.stream(scores).allMatch(score -> score >= 0 && score <= 1)) {
      throw new IllegalStateException(
          "Expected " + count + " scores from 0 to 1, but got " + Arrays.toString(scores));
    }
    return scores.clone();
  }

  private void logOnce(@Nullable Throwable cause) {
    if (failureLogged.compareAndSet(false, true)) {
      LOG.log(
          ERROR,
          "The acoustic classifier failed, so the turn goes on by its text."
              + " Further failures are only counted",
          cause);
    }
  }
}
