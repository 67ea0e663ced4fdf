package dev.antiphon.internal.audio.in;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent.Transcribed;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.testing.ListeningRecognizer;
import dev.antiphon.testing.LoudnessModel;
import dev.antiphon.testing.RoomAudio;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnCoordinator;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// What a call's recogniser is given, when one tone stands for the caller and a fainter one for the
/// room.
@NullMarked
class DetectorLaneTest {
  private static final GateSettings SETTINGS = new GateSettings(0.5, 300, 500);
  private static final int FAINT = -29;

  private static short[] tone(int millis) {
    return Pcm.toSamples(TestCalls.tone(millis, RoomAudio.RATE));
  }

  @ParameterizedTest(name = "streaming: {0}")
  @ValueSource(booleans = {false, true})
  void theRoomReachesNoRecogniser(boolean streaming) throws Exception {
    short[] mix =
        new RoomAudio(6_000).say(0, tone(6_000), FAINT).say(3_000, tone(1_000), -8).samples();
    SpeechScan scan = SpeechScan.of(mix, new LoudnessModel(), SETTINGS);
    long from = scan.speech().getFirst().from();

    short[] given = recognised(mix, streaming);

    assertThat(Arrays.mismatch(given, scan.audio(from, from + given.length))).isEqualTo(-1);
    assertThat(ListeningRecognizer.soundMillis(given)).isBetween(1_250, 1_400);
  }

  @ParameterizedTest(name = "then {0} ms of silence")
  @ValueSource(ints = {100, 3_000})
  void quietSpeechThatWasHeldIsGivenWhole(int silenceMillis) throws Exception {
    short[] mix = new RoomAudio(8_000 + silenceMillis).say(0, tone(8_000), FAINT).samples();

    short[] given = recognised(mix, false);

    assertThat(given.length).isGreaterThanOrEqualTo(8_000 * RoomAudio.PER_MILLI);
    assertThat(Arrays.mismatch(given, Arrays.copyOf(mix, given.length))).isEqualTo(-1);
  }

  @Test
  void speechGoesOnWhileItsAudioWaitsToBeRead() throws Exception {
    var recognizer = new ListeningRecognizer("hello", false);
    try (var server = new TestCalls()) {
      server.recognizer = (pcm, _) -> recognizer.transcribe(pcm);
      try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
        caller.unreadInput = true;
        caller.stayQuiet(2_500);
        caller.speak(500);
        Thread.sleep(2_500);
        caller.speak(500);
        caller.unreadInput = false; // And the client sends no silence.
        caller.await(Transcribed.class);
      }
    }
    assertThat(ListeningRecognizer.soundMillis(recognizer.given().getFirst())).isGreaterThan(900);
  }

  @Test
  void aPauseEndsNoTurnWhileAudioWaitsToBeRead() throws Exception {
    try (var server =
        new TestCalls(
            new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO),
            TurnCoordinator.builder().build(),
            Duration.ofMinutes(1))) {
      server.recognizer = (_, _) -> "I would like to"; // It is given 3.3 s, and then 3 more.
      try (var caller = new TestCaller(server, new TurnDetection.Semantic(0, true, true))) {
        caller.unreadInput = true;
        caller.takeTurn();
        long paused = System.nanoTime();

        caller.await(Transcribed.class);

        assertThat(Duration.ofNanos(System.nanoTime() - paused))
            .isGreaterThan(Duration.ofSeconds(5));
      }
    }
  }

  private static short[] recognised(short[] mix, boolean streaming) throws InterruptedException {
    var recognizer = new ListeningRecognizer("hello", streaming);
    try (var server = new TestCalls()) {
      server.recognizer = (pcm, _) -> recognizer.transcribe(pcm);
      server.streamingRecognizer = streaming ? recognizer.recognizer() : null;
      try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
        caller.hear(Pcm.toBytes(mix, 0, mix.length));
        caller.await(Transcribed.class);
      }
    }
    assertThat(recognizer.given()).hasSize(1);
    return recognizer.given().getFirst();
  }
}
