package dev.antiphon.internal.access;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.transport.Handshake;
import dev.antiphon.internal.transport.Refusal;
import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.ScriptedSpeech;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class WrongKeysTest {
  private static final String WRONG = "Authorization: Bearer a-guess";

  private final AtomicLong nanos = new AtomicLong();

  @Test
  void guessesInARowSlowToOneASecondAndAPauseIsForgiven() {
    var delays = new ArrayList<Long>();
    var throttle =
        new GuessThrottle(
            nanos::get,
            millis -> {
              delays.add(millis);
              nanos.addAndGet(MILLISECONDS.toNanos(millis));
            });
    try (var log = new CapturedLog("dev.antiphon.internal.access")) {
      for (int i = 0; i < 1_000; i++) {
        throttle.delay();
      }
      assertThat(log.lines).hasSizeLessThan(25).last().asString().contains("so far: 1000.");
    }
    assertThat(delays).hasSize(990).isSorted().last().isEqualTo(1_000L);

    nanos.addAndGet(MINUTES.toNanos(2));
    throttle.delay();
    assertThat(delays).hasSize(990);
  }

  @Test
  void onlyAFewAreHeldAndARightKeyNeverIs() throws Exception {
    var held = new Semaphore(0);
    var letGo = new CountDownLatch(1);
    var throttle =
        new GuessThrottle(
            nanos::get,
            _ -> {
              held.release();
              letGo.await();
            });
    var policy = new AccessPolicy(List.of("key"), Origins.UNLISTED, "", "local", throttle);
    try (var guessers = Executors.newVirtualThreadPerTaskExecutor()) {
      try {
        for (int i = 0; i < 10; i++) {
          assertThat(status(policy, "wrong")).isEqualTo(401);
        }
        for (int i = 0; i < GuessThrottle.MAX_DELAYED; i++) {
          guessers.execute(() -> status(policy, "wrong"));
        }
        assertThat(held.tryAcquire(GuessThrottle.MAX_DELAYED, 1, MINUTES)).isTrue();

        assertThat(status(policy, "wrong")).isEqualTo(429);
        assertThat(status(policy, "key")).isEqualTo(200);
      } finally {
        letGo.countDown();
      }
    }
  }

  /// An account's id is a hash of its key, so the answer tells whether a guess was right.
  @Test
  void aGuessAtAnAccountInAResumeTokenIsCountedToo() throws Exception {
    try (var server = ScriptedSpeech.server("API_KEYS", "key").start();
        var log = new CapturedLog("dev.antiphon.internal.access")) {
      RawSocketClient.tryUpgrade(
          server.port(),
          "/v1/realtime",
          "Sec-WebSocket-Protocol: antiphon.v1, antiphon.resume." + "0".repeat(48) + ".key_0");

      assertThat(log.lines).singleElement().asString().contains("so far: 1.");
    }
  }

  private static int status(AccessPolicy policy, String key) {
    try {
      policy.admitCaller(
          new Handshake(
              "/", Map.of(), Map.of("Host", "localhost", "Authorization", "Bearer " + key)));
      return 200;
    } catch (Refusal refusal) {
      return refusal.status();
    }
  }

  @Test
  void wrongCredentialsOnEveryRouteAreCountedInTheLogAndMissingOnesAreNot() throws Exception {
    try (var server =
            ScriptedSpeech.server("API_KEYS", "key", "TWILIO_AUTH_TOKEN", "token").start();
        var log = new CapturedLog("dev.antiphon.internal.access")) {
      int port = server.port();
      RawSocketClient.http(port, "GET", "/metrics", "");
      assertThat(log.lines).isEmpty();

      for (String path : new String[] {"/metrics", "/v1/calls", "/v1/status", "/unknown"}) {
        RawSocketClient.http(port, "GET", path, "", WRONG);
      }
      RawSocketClient.tryUpgrade(port, "/v1/realtime", WRONG);
      RawSocketClient.tryUpgrade(
          port,
          "/v1/realtime",
          WRONG,
          "Sec-WebSocket-Protocol: antiphon.v1, antiphon.resume." + "0".repeat(48) + ".key_0");
      RawSocketClient.tryUpgrade(port, "/twilio/stream", "X-Twilio-Signature: a-guess");
      RawSocketClient.http(port, "POST", "/twilio/voice", "", "X-Twilio-Signature: a-guess");
      RawSocketClient.tryUpgrade(port, "/xiaozhi/v1/", WRONG, "Device-Id: 02:00:00:00:00:02");
      RawSocketClient.http(port, "POST", "/xiaozhi/ota/", "", "Device-Id: 02:00:00:00:00:02");

      assertThat(log.lines).noneMatch(line -> line.contains("a-guess"));
      assertThat(log.lines)
          .satisfiesExactly(
              first -> assertThat(first).contains("so far: 1."),
              tenth -> assertThat(tenth).contains("so far: 10."));
    }
  }
}
