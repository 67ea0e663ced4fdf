package dev.antiphon.turn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.InterruptionClassifier.Verdict;
import dev.antiphon.turn.TurnContext.Line;
import dev.antiphon.turn.TurnSnapshot.Floor;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/// The coordinator as a call uses it, with real threads.
class TurnCoordinatorTest {
  private static final Result COMPLETE = new Result(Status.COMPLETE, 1, 0, "test");

  private final Semaphore woken = new Semaphore(0);
  private final List<String> decided = new ArrayList<>();
  private final TurnCoordinator.Builder builder = TurnCoordinator.builder();
  private List<Line> history = List.of();
  @AutoClose private TurnManager manager = builder.build().open(new TurnContext() {});

  private final TurnContext context =
      new TurnContext() {
        @Override
        public String callId() {
          return "call_secret";
        }

        @Override
        public List<Line> history() {
          return history;
        }

        @Override
        public void wake() {
          woken.release();
        }
      };

  private void open() {
    manager = builder.build().open(context);
  }

  private void send(TurnEvent event, long millis) {
    manager.send(event, millis, it -> decided.add(it.action() + " " + it.reason().code()));
  }

  private void say(String text, long millis) {
    send(new TurnEvent.SpeechStarted(millis * 16, 96), millis);
    send(new TurnEvent.SpeechStopped((millis + 100) * 16, 256), millis + 100);
    send(new TurnEvent.Transcript(text, true), millis + 100);
  }

  private void tickWhenWoken(long millis) throws InterruptedException {
    assertThat(woken.tryAcquire(60, TimeUnit.SECONDS)).isTrue();
    send(TurnEvent.TICK, millis);
  }

  @Test
  void theDefaultsJudgeOnTheCallsThreadWithNoTick() {
    open();

    say("What time is it?", 0);

    assertThat(decided)
        .containsExactly(
            "open speech", "eot_model_result_observed complete", "request_final complete");
    assertThat(woken.availablePermits()).isZero();
    assertThat(builder.build().name()).isEqualTo("coordinator");
    assertThat(builder.build().speechGap()).hasMillis(256);
  }

  @Test
  void aSlowClassifierRunsElsewhereAndHoldsUpNoEvent() throws Exception {
    var release = new CountDownLatch(1);
    var thread = new CompletableFuture<Thread>();
    builder.endOfTurn(
        _ -> {
          thread.complete(Thread.currentThread());
          release.await();
          return COMPLETE;
        });
    open();

    say("hello", 0);
    send(new TurnEvent.SpeechStarted(8_000, 96), 500);
    release.countDown();
    tickWhenWoken(600);

    assertThat(thread.get().isVirtual()).isTrue();
    assertThat(decided).containsExactly("open speech", "eot_model_result_observed complete");
  }

  @Test
  void newTextInterruptsTheRequestAboutTheOld() throws Exception {
    var running = new CountDownLatch(1);
    var interrupted = new CountDownLatch(1);
    builder.endOfTurn(
        request -> {
          if (request.transcript().equals("book")) {
            try {
              running.countDown();
              new CountDownLatch(1).await();
            } finally {
              interrupted.countDown();
            }
          }
          return COMPLETE;
        });
    open();

    say("book", 0);
    running.await();
    say("book a table", 500);
    tickWhenWoken(700);

    assertThat(interrupted.await(60, TimeUnit.SECONDS)).isTrue();
    assertThat(decided).endsWith("request_final complete");
  }

  @Test
  void aClassifierThatThrowsIsAskedOnceAndItsMessageStaysOnTheServer() throws Exception {
    var asked = new AtomicInteger();
    builder.endOfTurn(
        _ -> {
          asked.incrementAndGet();
          throw new IOException("the service answered 500");
        });
    open();
    var reasons = new ArrayList<TurnDecision.Reason>();

    say("hello", 0);
    tickWhenWoken(100);
    manager.send(TurnEvent.TICK, manager.deadlineMillis(), it -> reasons.add(it.reason()));

    assertThat(reasons)
        .containsExactly(new TurnDecision.Reason("classifier_failed", "IOException"));
    assertThat(asked).hasValue(1);
  }

  @Test
  void closeLeavesAClassifierThatIgnoresCancellationAndSaysSo() throws Exception {
    var release = new Semaphore(0);
    builder.endOfTurn(
        _ -> {
          release.acquireUninterruptibly();
          return COMPLETE;
        });
    open();
    say("hello", 0);
    var warnings = new ArrayList<String>();
    Logger log = Logger.getLogger("dev.antiphon.turn");
    var handler =
        new Handler() {
          @Override
          public void publish(LogRecord record) {
            warnings.add(record.getLevel() + " " + record.getMessage());
          }

          @Override
          public void flush() {}

          @Override
          public void close() {}
        };
    log.addHandler(handler);
    try {
      manager.close();
    } finally {
      log.removeHandler(handler);
      release.release();
    }
    send(TurnEvent.TICK, 60_000);

    assertThat(warnings).singleElement().asString().contains("WARNING", "ignores cancellation");
    assertThat(decided).containsExactly("open speech");
  }

  @Test
  void eachOpenHasItsOwnPolicyRecordsAndAnswers() throws Exception {
    var policies = new AtomicInteger();
    builder.endOfTurn(_ -> COMPLETE);
    builder.policy(
        () -> policies.incrementAndGet() == 1 ? TurnPolicy.hold() : TurnPolicy.standard());
    TurnCoordinator coordinator = builder.build();
    manager = coordinator.open(context);
    try (TurnManager other = coordinator.open(new TurnContext() {})) {
      say("hello", 0);
      assertThat(woken.tryAcquire(60, TimeUnit.SECONDS)).isTrue();
      other.send(TurnEvent.TICK, 200, it -> decided.add("the other call: " + it));
      send(TurnEvent.TICK, 200);

      assertThat(other.snapshot().state()).isEqualTo(TurnSnapshot.State.IDLE);
    }
    assertThat(policies).hasValue(2);
    assertThat(decided).hasSize(3).endsWith("request_final complete");
  }

  @Test
  void aTextClassifierIsShownTheNewestHistoryThatFits() throws Exception {
    var shown = new CompletableFuture<List<Line>>();
    history =
        List.of(
            new Line(Floor.ASSISTANT, "dropped", false),
            new Line(Floor.USER, "a😀😀😀", false),
            new Line(Floor.ASSISTANT, "four", true));
    builder
        .historyCharacters(6)
        .endOfTurn(
            EndOfTurnClassifier.ofText(
                (_, lines) -> {
                  shown.complete(lines);
                  return COMPLETE;
                }));
    open();

    say("hello", 0);

    assertThat(shown.get(60, TimeUnit.SECONDS))
        .containsExactly(new Line(Floor.USER, "😀😀", false), history.getLast());
  }

  @Test
  void anInterruptionRequestHoldsWhatWasHeardAndNoIdentity() throws Exception {
    var shown = new CompletableFuture<InterruptionClassifier.Request>();
    history =
        List.of(new Line(Floor.ASSISTANT, "Hello.", false), new Line(Floor.USER, "Count", false));
    builder
        .historyMessages(1)
        .interruption(
            request -> {
              shown.complete(request);
              return new Verdict(Label.CORRECTION, 1, "test");
            });
    open();
    send(new TurnEvent.ResponseStarted(1), 0);
    send(new TurnEvent.PlaybackProgress(1, "One.", "Two."), 0);

    say("in French", 100);

    InterruptionClassifier.Request request = shown.get(60, TimeUnit.SECONDS);
    assertThat(request.assistantText()).isEqualTo("One.");
    assertThat(request.history()).containsExactly(history.getLast());
    assertThat(request.state().dialogue()).isEqualTo(TurnSnapshot.State.DUAL);
    assertThat(request.toString()).doesNotContain(context.callId());
  }

  @Test
  void aContinuationsFirstWordsAreShownOnlyOnce() throws Exception {
    var shown = new LinkedBlockingQueue<EndOfTurnClassifier.Request>();
    builder.endOfTurn(
        request -> {
          shown.add(request);
          return COMPLETE;
        });
    open();
    say("book a table", 0);
    tickWhenWoken(100);
    send(new TurnEvent.FinalTranscript(1, "book a table"), 100);
    history =
        List.of(
            new Line(Floor.ASSISTANT, "Hello.", false),
            new Line(Floor.USER, "book a table", false));
    shown.clear();

    say("for six", 500);

    EndOfTurnClassifier.Request request = shown.poll(60, TimeUnit.SECONDS);
    assertThat(request.transcript()).isEqualTo("book a table for six");
    assertThat(request.history()).containsExactly(history.getFirst());
  }

  @Test
  void theStandardPolicyAnswersForOneThatThrows() {
    builder.policy(
        () ->
            _ -> {
              throw new IllegalStateException("a bug");
            });
    open();
    send(new TurnEvent.ResponseStarted(1), 0);
    send(new TurnEvent.PlaybackProgress(1, "", "One."), 0);

    say("stop", 100);

    assertThat(decided).endsWith("yield stop");
  }

  @Test
  void aValueOutOfRangeIsRefusedByName() {
    assertThatThrownBy(() -> builder.backchannelConfidence(Double.NaN))
        .hasMessageContaining("backchannel_confidence must be from 0 to 1");
    assertThatThrownBy(() -> builder.recoveryTimeout(Duration.ZERO))
        .hasMessageContaining("recovery_timeout_ms");
    assertThatThrownBy(() -> builder.incompleteWait(Duration.ofSeconds(Long.MAX_VALUE)))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
