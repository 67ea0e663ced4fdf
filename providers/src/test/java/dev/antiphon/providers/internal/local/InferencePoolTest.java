package dev.antiphon.providers.internal.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession.RunOptions;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.text.ErrorRedaction;
import dev.antiphon.providers.internal.vad.SileroFile;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class InferencePoolTest {
  private static final Duration AMPLE = Duration.ofMinutes(1);

  private final InferencePool pool = new InferencePool("model", 1, 1);
  private final Scope scope = new Scope();
  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();

  @AfterEach
  void stop() throws InterruptedException {
    released.complete(null);
    scope.close();
    assertThat(pool.stop()).isTrue();
  }

  @Test
  void runsOnAPlatformThreadForAVirtualOne() throws Exception {
    Thread worker = ask(scope, _ -> Thread.currentThread()).get();

    assertThat(worker.isVirtual()).isFalse();
    assertThat(worker.getName()).startsWith("local-model");
  }

  @Test
  void refusesWhatDoesNotFitInTheQueue() {
    occupy();
    var first = ask(scope, _ -> 1);
    var second = ask(scope, _ -> 1);

    assertThatThrownBy(CompletableFuture.anyOf(first, second)::join)
        .cause()
        .hasMessageContainingAll("is busy", "its queue is full")
        .satisfies(e -> assertThat(ErrorRedaction.withheld(e.getMessage())).contains("add cores"))
        .matches(e -> ((StreamException) e).failure().retryable());
    released.complete(null);
    assertThat(first.exceptionally(_ -> 0).join() + second.exceptionally(_ -> 0).join()).isOne();
  }

  @Test
  void givesUpAtTheDeadlineAndFreesThePlaceInTheQueue() throws Exception {
    occupy();
    var ran = new AtomicBoolean();

    for (int i = 0; i < 2; i++) {
      assertThatThrownBy(() -> pool.run(scope, Duration.ofMillis(1), _ -> ran.getAndSet(true)))
          .hasMessageContaining("no answer came");
    }

    released.complete(null);
    boolean ranAfterAll = pool.run(scope, AMPLE, _ -> ran.get());
    assertThat(ranAfterAll).isFalse();
  }

  @Test
  void cancellingAScopeStopsTheModelThatIsRunning() throws Exception {
    Scope reply = scope.child();
    var outcome = new CompletableFuture<String>();
    var asked =
        ask(
            reply,
            run -> {
              started.complete(null);
              released.join();
              return outcome.complete(runAModel(run));
            });
    started.join();

    reply.close();

    assertThatThrownBy(asked::join).hasCauseInstanceOf(InterruptedException.class);
    released.complete(null);
    assertThat(outcome.join()).contains("terminate");
    assertThat(pool.run(scope, AMPLE, InferencePoolTest::runAModel)).isEqualTo("finished");
  }

  @Test
  void reportsAFailedJobAndAClosedPool() throws Exception {
    InferencePool.Job<Void> failing =
        _ -> {
          throw new OrtException("bad shape");
        };
    assertThatThrownBy(() -> pool.run(scope, AMPLE, failing))
        .isInstanceOf(StreamException.class)
        .hasMessageContaining("bad shape");

    assertThat(pool.stop()).isTrue();
    assertThatThrownBy(() -> pool.run(scope, AMPLE, _ -> 1)).hasMessageContaining("is closed");
  }

  private void occupy() {
    var _ = ask(scope, _ -> started.complete(null) ? released.join() : null);
    started.join();
  }

  private <T> CompletableFuture<T> ask(Scope asker, InferencePool.Job<T> job) {
    var answer = new CompletableFuture<T>();
    Thread.startVirtualThread(
        () -> {
          try {
            answer.complete(pool.run(asker, AMPLE, job));
          } catch (InterruptedException | RuntimeException e) {
            answer.completeExceptionally(e);
          }
        });
    return answer;
  }

  private static String runAModel(RunOptions run) throws OrtException {
    var environment = Onnx.environment();
    try (var options = Onnx.options();
        var session = environment.createSession(SileroFile.bytes(), options);
        var input = OnnxTensor.createTensor(environment, new float[1][576]);
        var state = OnnxTensor.createTensor(environment, new float[2][1][128]);
        var rate = OnnxTensor.createTensor(environment, 16_000L)) {
      session.run(Map.of("input", input, "state", state, "sr", rate), run).close();
      return "finished";
    } catch (OrtException e) {
      return e.getMessage();
    }
  }
}
