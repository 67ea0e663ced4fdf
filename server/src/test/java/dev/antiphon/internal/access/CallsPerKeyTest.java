package dev.antiphon.internal.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.dialect.realtime.RealtimeEndpoint;
import dev.antiphon.internal.transport.SocketServer;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnManagerProvider;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CallsPerKeyTest {
  private static final Account ONE = new Account("one");

  @AutoClose
  private final TestCalls stages =
      new TestCalls(
          new CallLimits(16, Duration.ofMillis(200), Duration.ofHours(1), Duration.ofSeconds(2)),
          TurnManagerProvider.plain(),
          Duration.ofMinutes(1));

  private final CallsPerKey calls = new CallsPerKey(stages.calls(), 1);

  @Test
  void aKeyHasItsOwnSlotsAndLinesHaveNoSuchLimit() throws Exception {
    try (Call first = calls.admit(ONE, Map.of());
        var _ = calls.admit(new Account("two"), Map.of());
        var _ = calls.admit(Account.LINES, Map.of());
        var _ = calls.admit(Account.LINES, Map.of())) {
      assertThatThrownBy(() -> calls.admit(ONE, Map.of()))
          .isInstanceOfSatisfying(NoRoom.class, no -> assertThat(no.status()).isEqualTo(429));
      assertThatThrownBy(() -> calls.readmit(ONE, Map.of(), "another")).isInstanceOf(NoRoom.class);

      try (var _ = calls.readmit(ONE, Map.of(), first.id())) {
        first.close();
        first.close();
        assertThat(calls.hasRoomFor(ONE)).isFalse();
      }
      assertThat(calls.hasRoomFor(ONE)).isTrue();
    }
  }

  @Test
  void anIdleCallEndsButNotOneWithTypingOrASlowAgent() throws Exception {
    var thought = new CountDownLatch(1);
    stages.agent(
        (_, reply) -> {
          thought.await();
          reply.say("At last.");
        });
    var endpoint = new RealtimeEndpoint(calls, Set.of());
    try (var server =
            SocketServer.start("127.0.0.1", 0, Map.of("/v1/realtime", endpoint), _ -> {});
        var typing = RealtimeTestClient.connect(server.port());
        var waiting = RealtimeTestClient.connect(server.port())) {
      waiting.type("Think hard.");
      waiting.send("response.create");
      waiting.await("response.created");

      // One after the other, so that the live calls outlast the limit twice.
      for (int i = 0; i < 2; i++) {
        try (var idle = RealtimeTestClient.connect(server.port())) {
          long deadline = System.nanoTime() + Duration.ofMinutes(1).toNanos();
          while (idle.events("error").isEmpty() && System.nanoTime() < deadline) {
            typing.type("Still here.");
            Thread.sleep(100);
          }
          assertThat(idle.awaitError().toString()).contains("session_expired", "idle limit of 2");
          assertThat(idle.awaitClose()).isEqualTo(1001);
        }
      }
      typing.roundTrip();
      thought.countDown();
      assertThat(waiting.awaitResponse().get("status").asText()).isEqualTo("completed");
    }
  }
}
