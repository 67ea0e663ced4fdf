package dev.antiphon.internal.audio.in;

import static dev.antiphon.internal.audio.in.PauseScorer.Outcome.FAILED;
import static dev.antiphon.internal.audio.in.PauseScorer.Outcome.LATE;
import static dev.antiphon.internal.audio.in.PauseScorer.Outcome.SCORED;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.antiphon.internal.audio.in.PauseScorer.Outcome;
import dev.antiphon.testing.CapturedLog;
import dev.antiphon.turn.AcousticClassifier;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/// A pause's audio is its number. The test says when and how the classifier answers.
class PauseScorerTest {
  private final AtomicLong clock = new AtomicLong();
  private final BlockingQueue<List<Integer>> batches = new LinkedBlockingQueue<>();
  private final BlockingQueue<Callable<double[]>> answers = new LinkedBlockingQueue<>();
  private final BlockingQueue<Outcome> outcomes = new LinkedBlockingQueue<>();
  private final BlockingQueue<String> results = new LinkedBlockingQueue<>();
  private final PauseScorer scorer = open(Duration.ofMillis(1_280));

  @AfterEach
  void close() {
    scorer.close();
  }

  @Test
  void scoresALonePauseAtOnceAndThenTheNewestInBatches() throws Exception {
    occupy();
    for (int pause = 1; pause <= 5; pause++) {
      submit(pause);
    }
    answer(0);
    assertThat(next(batches)).containsExactly(5, 4, 3, 2);
    answer(0.5, 0.4, 0.3, 0.2);
    assertThat(next(batches)).containsExactly(1);
    answer(1);

    assertThat(next(outcomes, 6)).containsOnly(SCORED);
    assertThat(results).containsExactly("0=0.0", "5=0.5", "4=0.4", "3=0.3", "2=0.2", "1=1.0");
  }

  @Test
  void dropsAPauseThatHasWaitedTooLong() throws Exception {
    occupy();
    submit(1);
    clock.incrementAndGet();
    submit(2);
    clock.addAndGet(PauseScorer.MAX_WAIT.toNanos());
    answer(0);

    assertThat(next(batches)).containsExactly(2);
    assertThat(outcomes).containsExactly(LATE, LATE);
    assertThat(results).as("A late score may still be of use").containsExactly("0=0.0");
  }

  @Test
  void givesWayWhileOtherWorkIsBehind() throws Exception {
    var behind = new AtomicBoolean(true);
    var asked = new Semaphore(0);
    scorer.giveWayWhile(
        () -> {
          asked.release();
          return behind.get();
        });

    submit(1);
    assertThat(asked.tryAcquire(2, 1, MINUTES)).isTrue();
    clock.addAndGet(Duration.ofSeconds(1).toNanos());
    assertThat(next(outcomes)).isEqualTo(LATE);
    submit(2);
    behind.set(false);

    assertThat(next(batches)).containsExactly(2);
  }

  @Test
  void takesOnePauseAtATimeAfterABatchThatLeftOtherWorkBehind() throws Exception {
    var behindOnce = new AtomicBoolean();
    scorer.giveWayWhile(() -> behindOnce.getAndSet(false));
    occupy();
    for (int pause = 1; pause <= 3; pause++) {
      submit(pause);
    }

    behindOnce.set(true);
    answer(0);
    assertThat(next(batches)).containsExactly(3);

    answer(0);
    assertThat(next(batches)).containsExactly(2, 1);
  }

  @Test
  void restsWhileItsBatchesKeepLeavingOtherWorkBehind() throws Exception {
    var behindOnce = new AtomicBoolean();
    scorer.giveWayWhile(() -> behindOnce.getAndSet(false));
    long start = System.nanoTime();

    for (int i = 0; i < 9; i++) {
      occupy();
      behindOnce.set(true);
      answer(0);
    }

    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(250));
  }

  @Test
  void refusesAPauseWhenFullAndNotAfterwards() throws Exception {
    occupy();
    for (int pause = 0; pause <= PauseScorer.CAPACITY; pause++) {
      submit(1);
    }
    assertThat(outcomes).containsExactly(LATE);
    clock.addAndGet(Duration.ofSeconds(1).toNanos());
    answer(0);
    assertThat(next(outcomes, PauseScorer.CAPACITY + 2)).containsOnly(LATE);

    submit(2);

    assertThat(next(batches)).containsExactly(2);
  }

  @Test
  void survivesAClassifierThatFailsAndLogsOnce() throws Exception {
    List<Callable<double[]>> faults =
        List.of(
            () -> {
              throw new StackOverflowError("deep");
            },
            () -> {
              Thread.currentThread().interrupt();
              throw new IOException();
            },
            () -> null,
            () -> new double[2],
            () -> new double[] {Double.NaN},
            () -> new double[] {-0.1},
            () -> new double[] {1.1});
    try (var log = new CapturedLog(PauseScorer.class.getName())) {
      for (Callable<double[]> fault : faults) {
        answers.add(fault);
        submit(1);
        assertThat(next(outcomes)).isEqualTo(FAILED);
      }
      assertThat(log.lines).singleElement().asString().endsWith("deep");
    }
    submit(2);
    answer(1);

    assertThat(next(results)).isEqualTo("2=1.0");
  }

  @Test
  void survivesACallThatThrows() throws Exception {
    try (var _ = new CapturedLog(PauseScorer.class.getName())) {
      scorer.submit(
          new short[1],
          _ -> {
            throw new IllegalStateException();
          });
      answer(1);
      assertThat(next(outcomes)).isEqualTo(FAILED);
    }
    submit(2);
    answer(1);

    assertThat(next(outcomes)).isEqualTo(SCORED);
  }

  @Test
  void goesOnReportingWhileTheClassifierHangs() throws Exception {
    occupy();
    submit(1);
    clock.addAndGet(Duration.ofSeconds(1).toNanos());

    submit(2);

    assertThat(outcomes).containsExactly(LATE);
  }

  @Test
  void closingEndsTheClassifiersThread() throws Exception {
    var threads = new LinkedBlockingQueue<Thread>();
    answers.add(
        () -> {
          threads.add(Thread.currentThread());
          return next(answers).call();
        });
    submit(1);
    Thread thread = next(threads);

    scorer.close();
    submit(2);

    assertThat(thread.join(Duration.ofSeconds(50))).isTrue();
    assertThat(outcomes).endsWith(LATE);
    assertThat(results).isEmpty();
  }

  @Test
  void checksTheWindow() {
    assertThat(scorer.windowSamples()).isEqualTo(20_480);
    for (Duration window : List.of(Duration.ZERO, Duration.ofMillis(8_001))) {
      assertThatIllegalArgumentException().isThrownBy(() -> open(window));
    }
  }

  private PauseScorer open(Duration window) {
    var classifier =
        new AcousticClassifier() {
          @Override
          public Duration window() {
            return window;
          }

          @Override
          public double[] classify(List<short[]> pauses) throws Exception {
            batches.add(pauses.stream().map(audio -> (int) audio[0]).toList());
            return next(answers).call();
          }
        };
    return new PauseScorer(classifier, outcomes::add, 1, clock::get);
  }

  /// Has the worker take pause 0, and wait for its answer.
  private void occupy() throws InterruptedException {
    submit(0);
    assertThat(next(batches)).containsExactly(0);
  }

  private void submit(int pause) {
    scorer.submit(new short[] {(short) pause}, score -> results.add(pause + "=" + score));
  }

  private void answer(double... scores) {
    answers.add(() -> scores);
  }

  private static <T> T next(BlockingQueue<T> queue) throws InterruptedException {
    return requireNonNull(queue.poll(1, MINUTES), "nothing came");
  }

  private static <T> List<T> next(BlockingQueue<T> queue, int count) throws InterruptedException {
    var items = new ArrayList<T>();
    while (items.size() < count) {
      items.add(next(queue));
    }
    return items;
  }
}
