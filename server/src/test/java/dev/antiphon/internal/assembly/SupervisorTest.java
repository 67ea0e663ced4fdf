package dev.antiphon.internal.assembly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.internal.pacing.Ticker;
import dev.antiphon.media.internal.thread.SharedThreads;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("A shared thread's death stops every server in the process")
class SupervisorTest {
  private final AtomicBoolean halted = new AtomicBoolean();
  private Supervisor supervisor = checkingEvery(Duration.ofSeconds(1), Duration.ofMinutes(1));

  private Supervisor checkingEvery(Duration period, Duration closeTimeout) {
    if (supervisor != null) {
      supervisor.serverClosed();
    }
    return new Supervisor(period, closeTimeout, () -> halted.set(true));
  }

  @AfterEach
  void close() {
    supervisor.serverClosed();
  }

  @Test
  void aDeadTickClosesTheServer() {
    supervisor.start(supervisor::serverClosed);

    try (var ticker = new Ticker(1)) {
      // An alarm with no signal fails for whoever sets it, and then for the tick that rings it.
      assertThatThrownBy(() -> ticker.alarm(null).awaitUntil(System.nanoTime()))
          .isInstanceOf(NullPointerException.class);

      assertThatThrownBy(supervisor::awaitClosed)
          .hasMessage("The server stopped, because its thread antiphon-tick died");
    }
    assertThat(halted).isFalse();
  }

  @Test
  void aFailedServerThatCannotBeClosedIsHalted() {
    supervisor = checkingEvery(Duration.ofSeconds(1), Duration.ofMillis(50));
    supervisor.start(
        () -> {
          supervisor.serverClosed();
          throw new OutOfMemoryError("simulated");
        });

    SharedThreads.platform("doomed")
        .start(
            () -> {
              throw new InternalError("simulated");
            });

    assertThatThrownBy(supervisor::awaitClosed).hasCauseInstanceOf(InternalError.class);
    assertThat(halted).isTrue();
  }

  @Test
  void onlyACheckThatKeepsFailingFailsTheServer() {
    supervisor = checkingEvery(Duration.ofMillis(10), Duration.ofMinutes(1));
    var checks = new AtomicInteger();
    supervisor.require("it is stuck", () -> checks.incrementAndGet() == 10);

    supervisor.start(supervisor::serverClosed);

    assertThatThrownBy(supervisor::awaitClosed).hasMessageEndingWith("it is stuck");
    assertThat(checks).hasValue(40);
  }
}
