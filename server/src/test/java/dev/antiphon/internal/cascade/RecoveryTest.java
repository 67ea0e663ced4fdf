package dev.antiphon.internal.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallEvent.Failed;
import dev.antiphon.internal.call.CallEvent.MessageDone;
import dev.antiphon.internal.call.CallEvent.PartialTranscript;
import dev.antiphon.internal.call.CallEvent.Transcribed;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.StreamException;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnCoordinator;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/// The coordinator in a live call whose recogniser fails, or whose audio comes all at once.
class RecoveryTest {
  private static final TurnDetection SEMANTIC = new TurnDetection.Semantic(0, true, true);

  private final List<short[]> runs = new CopyOnWriteArrayList<>();

  private static TestCalls server(TurnCoordinator.Builder turns) {
    var limits = new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO);
    return new TestCalls(limits, turns.build(), Duration.ofMinutes(1));
  }

  private static TurnCoordinator.Builder impatient() {
    return TurnCoordinator.builder()
        .incompleteWait(Duration.ofMillis(50))
        .finalTimeout(Duration.ofMillis(300));
  }

  @Test
  void aMissingFinalIsReplayedAndTheClientNeverKnows() throws Exception {
    try (var server = server(impatient());
        var caller = new TestCaller(server, SEMANTIC)) {
      server.recognizer =
          (pcm, _) -> {
            runs.add(pcm);
            Thread.sleep(runs.size() == 1 ? 60_000 : 0);
            return "What time is it?";
          };
      caller.takeTurn();

      assertThat(caller.await(MessageDone.class).item().text()).endsWith("What time is it?");
      assertThat(runs).hasSize(2);
      assertThat(runs.get(1)).isEqualTo(runs.get(0));
      assertThat(caller.all(Failed.class)).isEmpty();
    }
  }

  @Test
  void ifTheReplayFailsTooTheClientIsToldAndTheNextTurnWorks() throws Exception {
    try (var server = server(impatient());
        var caller = new TestCaller(server, SEMANTIC)) {
      server.recognizer =
          (pcm, _) -> {
            runs.add(pcm);
            Thread.sleep(runs.size() == 1 ? 60_000 : 0);
            if (runs.size() == 2) {
              throw new StreamException("still down");
            }
            return "What time is it?";
          };
      caller.takeTurn();
      assertThat(caller.await(Failed.class).problem().kind())
          .isEqualTo(Problem.Kind.RECOGNITION_FAILED);
      caller.takeTurn();
      assertThat(caller.await(MessageDone.class).item().text()).endsWith("What time is it?");
    }
  }

  @Test
  void aStreamThatStallsInMidSpeechIsReopenedFromTheFirstSample() throws Exception {
    var opened = new AtomicInteger();
    var heardBytes = new AtomicInteger();
    try (var server = server(TurnCoordinator.builder().recoveryTimeout(Duration.ofMillis(700)))) {
      server.streamingRecognizer =
          (scope, input) -> {
            var output = new OutputBuffer();
            if (opened.incrementAndGet() == 2) {
              scope.fork(
                  "recogniser",
                  () -> {
                    Chunk chunk = input.next();
                    heardBytes.set(((Chunk.Audio) chunk.part()).bytes().length);
                    output.append(chunk.text("I am back"));
                  });
            }
            return output;
          };
      try (var caller = new TestCaller(server, SEMANTIC)) {
        caller.speak(1_024);
        assertThat(caller.await(PartialTranscript.class).text()).isEqualTo("I am back");
        assertThat(heardBytes).hasValue(1_024 * 32);
        assertThat(caller.all(Failed.class)).isEmpty();
      }
    }
  }

  @Test
  void aReopenedStreamThatHearsTheSameWordsAgainIsNoNews() throws Exception {
    try (var server = server(TurnCoordinator.builder().recoveryTimeout(Duration.ofMillis(700)))) {
      server.streamingRecognizer =
          (scope, input) -> {
            var output = new OutputBuffer();
            scope.fork(
                "recogniser",
                () -> {
                  output.append(input.next().text("What time is it?"));
                  for (Chunk noise = input.next(); noise != null; ) {
                    noise = input.next();
                  }
                  output.close();
                });
            return output;
          };
      try (var caller = new TestCaller(server, SEMANTIC)) {
        caller.speak(1_024);

        assertThat(caller.await(Transcribed.class).text()).isEqualTo("What time is it?");
        assertThat(caller.all(PartialTranscript.class).stream().map(PartialTranscript::text))
            .containsOnly("What time is it?");
        assertThat(caller.all(Failed.class)).isEmpty();
      }
    }
  }

  @Test
  void aBatchRunThatFailsAtAStopIsTriedAgainAtOnce() throws Exception {
    Duration never = Duration.ofMinutes(30);
    try (var server =
            server(TurnCoordinator.builder().incompleteWait(never).recoveryTimeout(never));
        var caller = new TestCaller(server, SEMANTIC)) {
      server.recognizer =
          (pcm, _) -> {
            runs.add(pcm);
            if (runs.size() == 1) {
              throw new StreamException("reset", "connection", true, null);
            }
            return "What time is it?";
          };
      caller.takeTurn();
      assertThat(caller.await(Transcribed.class).text()).isEqualTo("What time is it?");
    }
  }

  @Test
  void aFileThatGoesUpAtTheSpeedOfSpeechIsNotStartedOver() throws Exception {
    var opened = new AtomicInteger();
    var uploaded = new CountDownLatch(1);
    try (var server = server(impatient().textIdle(Duration.ofMillis(50)))) {
      server.streamingRecognizer =
          (scope, _) -> {
            opened.incrementAndGet();
            var output = new OutputBuffer();
            scope.fork(
                "recogniser",
                () -> {
                  uploaded.await();
                  output.append(
                      Chunk.route("in", Chunk.Role.USER, "", "").text("All of it.").ending());
                  output.close();
                });
            return output;
          };
      try (var caller = new TestCaller(server, SEMANTIC)) {
        caller.speak(30_000);
        caller.stayQuiet(700);
        caller.await(CallEvent.Decided.class, decided -> decided.action().equals("discard"));
        uploaded.countDown();
        assertThat(caller.await(Transcribed.class).text()).isEqualTo("All of it.");
        assertThat(opened).hasValue(1);
      }
    }
  }

  @Test
  void aLongGapInAFileDividesItsTurnsAndLosesNothing() throws Exception {
    try (var server = server(TurnCoordinator.builder());
        var caller = new TestCaller(server, SEMANTIC)) {
      var sent = new CountDownLatch(1);
      server.recognizer =
          (pcm, _) -> {
            sent.await();
            long loud = IntStream.range(0, pcm.length).filter(i -> pcm[i] != 0).count();
            return "That was " + Math.round(loud / 16_000.0) + " seconds.";
          };
      caller.speak(1_000);
      caller.stayQuiet(8_000);
      caller.speak(2_000);
      caller.stayQuiet(1_000);
      sent.countDown();

      assertThat(caller.await(Transcribed.class).text()).isEqualTo("That was 1 seconds.");
      assertThat(caller.await(Transcribed.class).text()).isEqualTo("That was 2 seconds.");
    }
  }
}
