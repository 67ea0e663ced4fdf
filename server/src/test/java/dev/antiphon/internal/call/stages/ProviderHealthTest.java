package dev.antiphon.internal.call.stages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.Attempt;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.Tier;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.testing.Eventually;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProviderHealthTest {
  private static final Failure DOWN = Failure.of(Failure.Kind.UNAVAILABLE, "http_500", "Down");

  private final ProviderHealth health = new ProviderHealth();

  @AfterEach
  void close() {
    health.close();
  }

  private void attempt(Stage stage, boolean retry, Failure failure) {
    var attempt = new Attempt(1, stage, Tier.PRIMARY, retry);
    health.observe("call", new Observation.AttemptStarted(attempt));
    health.observe("call", new Observation.AttemptEnded(attempt, 0, failure));
  }

  private boolean isDown(Stage stage) {
    return health.availability().isDown(stage, Tier.PRIMARY);
  }

  private boolean mayRetry() {
    return health.availability().overBudget().isEmpty();
  }

  @Test
  void threeFailuresInARowOpenTheBreakerAndAProbeClosesIt() throws Exception {
    var probes = new AtomicInteger();
    health.add(
        Stage.MODEL,
        Tier.PRIMARY,
        "It",
        () -> {
          if (probes.incrementAndGet() == 1) {
            throw DOWN.toException();
          }
        });
    for (Failure outcome : Arrays.asList(DOWN, DOWN, null, DOWN, DOWN)) {
      attempt(Stage.MODEL, false, outcome);
    }
    assertThat(isDown(Stage.MODEL)).isFalse();
    attempt(Stage.MODEL, false, DOWN);
    assertThat(isDown(Stage.MODEL)).isTrue();

    Eventually.until("it is back", () -> !isDown(Stage.MODEL));
    assertThat(probes).hasValue(2);
  }

  @ParameterizedTest
  @CsvSource({
    "SYNTHESIS, BAD_REQUEST",
    "SYNTHESIS, NOT_FOUND",
    "MODEL, FILTERED",
    "MODEL, INTERRUPTED",
    "MODEL, EMPTY",
    "RECOGNITION, EMPTY"
  })
  void whatOneCallerCanCauseOpensNoBreaker(Stage stage, Failure.Kind kind) {
    health.add(stage, Tier.PRIMARY, "It", null);
    for (int i = 0; i < 10; i++) {
      attempt(stage, false, Failure.of(kind, "", ""));
    }
    assertThat(isDown(stage)).isFalse();
  }

  @Test
  void anOutageBringsAFifthMoreRequests() {
    health.add(Stage.MODEL, Tier.PRIMARY, "It", null);
    int retries = 0;
    for (int request = 0; request < 1_000; request++) {
      attempt(Stage.MODEL, false, DOWN);
      for (int left = 2; left > 0 && mayRetry(); left--, retries++) {
        attempt(Stage.MODEL, true, DOWN);
      }
    }
    assertThat(retries).isBetween(215, 220);
  }

  @Test
  void emptyAnswersSpendNoBudgetAndOpenTheBreakerOnceSeveralCallsHaveThem() {
    health.add(Stage.MODEL, Tier.PRIMARY, "It", null);
    Failure empty = Failure.of(Failure.Kind.EMPTY, "", "");
    var retry = new Attempt(2, Stage.MODEL, Tier.PRIMARY, true);
    for (int turn = 0; turn < 100; turn++) {
      health.observe("call " + turn, new Observation.AttemptStarted(retry));
      health.observe("call " + turn, new Observation.Retrying(retry, empty));
      health.observe("call " + turn, new Observation.AttemptEnded(retry, 0, empty));
    }
    assertThat(mayRetry()).isTrue();
    assertThat(isDown(Stage.MODEL)).isTrue();
  }

  @Test
  void retriesThatSucceedCostNothing() {
    health.add(Stage.MODEL, Tier.PRIMARY, "It", null);
    for (int request = 0; request < 1_000; request++) {
      attempt(Stage.MODEL, false, DOWN);
      assertThat(mayRetry()).isTrue();
      attempt(Stage.MODEL, true, null);
    }
  }
}
