package dev.antiphon.internal.audio.in;

import static java.lang.System.Logger.Level.ERROR;

import dev.antiphon.media.internal.thread.SharedThreads;
import dev.antiphon.turn.AcousticClassifier;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/// Runs the acoustic classifier for all calls. It gives way while their other work is behind, so a
/// full server loses votes and not calls.
///
/// **Threads.** Any may submit. Each worker classifies what is waiting, newest first. Callbacks run
/// on the worker, and must not block. A pause that is dropped may be reported by a later submitter.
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

  private static final Duration GIVE_WAY = Duration.ofMillis(10);
  private static final Duration MAX_WINDOW = Duration.ofSeconds(8);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);
  private static final int CORES_PER_WORKER = 2;
  private static final int MAX_WORKERS = 8;

  @SuppressWarnings("ArrayRecordComponent") // The submitter gives the audio away.
  private record Pause(short[] audio, DoubleConsumer result, long submittedNanos) {}

  private final AcousticClassifier classifier;
  private final Consumer<Outcome> outcomes;
  private final LongSupplier clock;
  private final int windowSamples;
  private final List<Thread> workers = new ArrayList<>();

  /// Newest first. Guarded by this.
  private final Deque<Pause> waiting = new ArrayDeque<>();

  private final AtomicBoolean failureLogged = new AtomicBoolean();
  private volatile BooleanSupplier behind = () -> false;
  private volatile boolean closed;

  /// @param outcomes told once of each pause, unless it is still pending at [#close]
  public PauseScorer(AcousticClassifier classifier, Consumer<Outcome> outcomes) {
    this(
        classifier,
        outcomes,
        Math.clamp(Runtime.getRuntime().availableProcessors() / CORES_PER_WORKER, 1, MAX_WORKERS),
        System::nanoTime);
  }

  PauseScorer(
      AcousticClassifier classifier, Consumer<Outcome> outcomes, int threads, LongSupplier clock) {
    Duration window = classifier.window();
    if (!window.isPositive() || window.compareTo(MAX_WINDOW) > 0) {
      throw new IllegalArgumentException(
          "An acoustic classifier's window must be over 0 and at most 8 s, not " + window);
    }
    this.classifier = classifier;
    this.outcomes = outcomes;
    this.clock = clock;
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

  public void giveWayWhile(BooleanSupplier otherWorkIsBehind) {
    behind = otherWorkIsBehind;
  }

  /// Never blocks. The caller must not change the audio afterwards.
  ///
  /// @param result given the probability that the turn has ended, if the pause is scored
  public synchronized void submit(short[] audio, DoubleConsumer result) {
    dropLate();
    if (closed || waiting.size() == CAPACITY) {
      outcomes.accept(Outcome.LATE);
      return;
    }
    waiting.addFirst(new Pause(audio, result, clock.getAsLong()));
    notifyAll();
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
  }

  private void work() {
    var rest = new ScorerRest();
    while (!closed) {
      try {
        awaitPause();
        if (behind.getAsBoolean()) {
          Thread.sleep(GIVE_WAY);
          continue;
        }
        List<Pause> batch = takeBatch(rest.millis() == 0 ? MAX_BATCH : 1);
        if (!batch.isEmpty()) { // Another worker may have been quicker.
          score(batch);
          rest.afterBatch(behind.getAsBoolean());
          Thread.sleep(rest.millis());
        }
      } catch (InterruptedException _) {
        // Closed, or the classifier left the flag set.
      }
    }
  }

  private synchronized void awaitPause() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    dropLate();
    while (waiting.isEmpty()) {
      wait();
    }
  }

  private synchronized List<Pause> takeBatch(int most) {
    var batch = new ArrayList<Pause>(most);
    while (batch.size() < most && !waiting.isEmpty()) {
      batch.add(waiting.removeFirst());
    }
    return batch;
  }

  private void dropLate() {
    while (!waiting.isEmpty() && isLate(waiting.getLast())) {
      waiting.removeLast();
      outcomes.accept(Outcome.LATE);
    }
  }

  private boolean isLate(Pause pause) {
    return clock.getAsLong() - pause.submittedNanos() > MAX_WAIT.toNanos();
  }

  private void score(List<Pause> batch) {
    double[] scores;
    try {
      scores =
          checked(classifier.classify(batch.stream().map(Pause::audio).toList()), batch.size());
    } catch (Exception | Error e) { // A user's classifier must not stop the server.
      if (!closed) {
        logOnce(e);
        batch.forEach(_ -> outcomes.accept(Outcome.FAILED));
      }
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

  private void logOnce(Throwable cause) {
    if (failureLogged.compareAndSet(false, true)) {
      LOG.log(
          ERROR,
          "The acoustic classifier failed, so the turn goes on by its text."
              + " Further failures are only counted",
          cause);
    }
  }
}
