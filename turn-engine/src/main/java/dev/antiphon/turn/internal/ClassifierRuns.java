package dev.antiphon.turn.internal;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.internal.core.ClassifierAnswer;
import dev.antiphon.turn.internal.core.ClassifierQuery;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jctools.queues.atomic.MpscAtomicArrayQueue;
import org.jspecify.annotations.Nullable;

/// Sends one call's queries to the classifiers, and queues their answers.
///
/// **Threads.** The call's thread calls every method. A classifier that is not instant runs on a
/// virtual thread, which leaves its answer in the queue and wakes the call.
///
/// **When full.** A query past the limit fails at once. An answer that finds the queue full is
/// dropped, and its query times out in the core.
final class ClassifierRuns implements ClassifierQuery.Dispatcher {
  private static final System.Logger LOG = System.getLogger(ClassifierRuns.class.getName());

  /// Reached only if a classifier ignores cancellation, or audio comes far faster than it plays.
  private static final int MAX_RUNNING = 64;

  private final CoordinatorConfig config;
  private final TurnContext context;
  private final Queue<ClassifierAnswer> answers = new MpscAtomicArrayQueue<>(2 * MAX_RUNNING);
  private final Map<Long, Run> running = new HashMap<>();
  private final AtomicBoolean failureLogged = new AtomicBoolean();

  private record Run(Thread thread, AtomicBoolean wanted) {
    void cancel() {
      wanted.set(false);
      thread.interrupt();
    }
  }

  ClassifierRuns(CoordinatorConfig config, TurnContext context) {
    this.config = config;
    this.context = context;
  }

  @Override
  public void ask(ClassifierQuery query) {
    long token = query.token();
    var history = RecentHistory.of(context.history(), query.joined(), config.tuning());
    if (query.kind() == ClassifierQuery.Kind.END_OF_TURN) {
      EndOfTurnClassifier classifier = config.endOfTurn();
      var request = new EndOfTurnClassifier.Request(query.text(), history, query.state());
      start(
          token,
          classifier.isInstant(),
          () ->
              new ClassifierAnswer.EndOfTurn(token, requireNonNull(classifier.classify(request))));
    } else {
      InterruptionClassifier classifier = config.interruption();
      var request =
          new InterruptionClassifier.Request(
              query.text(), query.assistantText(), history, query.state());
      start(
          token,
          classifier.isInstant(),
          () ->
              new ClassifierAnswer.Interruption(
                  token, requireNonNull(classifier.classify(request))));
    }
  }

  private void start(long token, boolean instant, Callable<ClassifierAnswer> classify) {
    if (instant) {
      answers.offer(answer(token, classify, () -> true));
      return;
    }
    running.values().removeIf(run -> !run.thread().isAlive());
    if (running.size() >= MAX_RUNNING) {
      answers.offer(new ClassifierAnswer.Failed(token, "too many requests"));
      return;
    }
    var wanted = new AtomicBoolean(true);
    Runnable work =
        () -> {
          ClassifierAnswer answer = answer(token, classify, wanted::get);
          if (wanted.get() && answers.offer(answer)) {
            context.wake();
          }
        };
    running.put(token, new Run(Thread.ofVirtual().name("turn-classifier").start(work), wanted));
  }

  private ClassifierAnswer answer(
      long token, Callable<ClassifierAnswer> classify, BooleanSupplier wanted) {
    try {
      return classify.call();
    } catch (Exception e) {
      if (wanted.getAsBoolean()) {
        Level level = failureLogged.getAndSet(true) ? Level.DEBUG : Level.WARNING;
        LOG.log(level, () -> context.callId() + ": a turn classifier failed: " + e);
      }
      // The cause reaches the client as evidence, so the message stays in the log.
      return new ClassifierAnswer.Failed(token, e.getClass().getSimpleName());
    }
  }

  @Override
  public void withdraw(long token) {
    Run run = running.get(token);
    if (run != null) {
      run.cancel();
    }
  }

  @Nullable ClassifierAnswer poll() {
    return answers.poll();
  }

  void cancelAll() {
    running.values().forEach(Run::cancel);
  }

  void awaitEnd(long dueNanos) throws InterruptedException {
    for (Run run : running.values()) {
      if (!run.thread().join(Duration.ofNanos(dueNanos - System.nanoTime()))) {
        LOG.log(
            Level.WARNING,
            () -> context.callId() + ": a turn classifier ignores cancellation, and still runs");
        return;
      }
    }
  }
}
