package dev.antiphon.internal.call.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.agent.Prompt;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallEvent.Failed;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.CallEvent.PartialTranscript;
import dev.antiphon.internal.call.CallEvent.Refused;
import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.CallEvent.SpeechStarted;
import dev.antiphon.internal.call.CallEvent.Transcribed;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// Real samples on their way through the detector and the tape to a recogniser.
class AudioInputTest {
  private final TestCalls server = new TestCalls();
  private final List<short[]> recognised = new CopyOnWriteArrayList<>();

  @BeforeEach
  void recordWhatIsRecognised() {
    server.recognizer =
        (pcm, _) -> {
          recognised.add(pcm);
          return "part" + recognised.size();
        };
  }

  @AfterEach
  void close() {
    server.close();
  }

  private static long loudSamples(short[] pcm) {
    return IntStream.range(0, pcm.length).filter(i -> Math.abs(pcm[i]) > 4_000).count();
  }

  @Test
  void aSpokenTurnIsAnsweredInOrder() throws Exception {
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.stayQuiet(1_024);
      caller.takeTurn();
      ResponseDone done = caller.await(ResponseDone.class);

      assertThat(String.join(" ", caller.story()))
          .matches(
              "SpeechStarted SpeechStopped InputCommitted ItemAdded Transcribed ResponseCreated"
                  + " MessageStarted (MessageDelta Audio )+MessageDone ResponseDone");
      assertThat(((Item.Message) done.output().getFirst()).text()).isEqualTo("You said: part1");
      assertThat(caller.all(SpeechStarted.class).getFirst().audioStartMillis()).isEqualTo(724);
      assertThat(recognised).hasSize(1);
    }
  }

  @Test
  void oneAppendOfThirtySecondsLosesNoSpeech() throws Exception {
    var file = new ByteArrayOutputStream();
    for (int i = 0; i < 10; i++) {
      file.writeBytes(TestCalls.tone(2_200, TestCaller.RATE));
      file.writeBytes(TestCalls.silence(800, TestCaller.RATE));
    }
    var prompts = new LinkedBlockingQueue<Prompt>();
    server.agent((prompt, _) -> prompts.add(prompt));
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.hear(file.toByteArray());
      for (int i = 0; i < 10; i++) {
        caller.await(Transcribed.class);
      }

      assertThat(recognised.stream().mapToLong(AudioInputTest::loudSamples).sum())
          .isEqualTo(loudSamples(Pcm.toSamples(file.toByteArray())));
      Prompt last;
      do {
        last = prompts.poll(30, TimeUnit.SECONDS);
      } while (last.userText().split(" ", -1).length < 10);
      assertThat(last.messages()).hasSize(1);
    }
  }

  @Test
  void aSlowStreamingRecogniserGetsThePreRollAndEveryLaterSampleOnce() throws Exception {
    var connected = new CountDownLatch(1);
    var received = new ByteArrayOutputStream();
    server.streamingRecognizer =
        (scope, input) -> {
          var output = new OutputBuffer();
          scope.fork(
              "recogniser",
              () -> {
                connected.await();
                for (Chunk chunk = input.next(); chunk != null; chunk = input.next()) {
                  received.writeBytes(((Chunk.Audio) chunk.part()).bytes());
                  Chunk text =
                      chunk.carrying(new Chunk.Text(chunk.eos() ? "whole" : "so far", true));
                  output.append(chunk.eos() ? text.ending() : text);
                }
                output.close();
              });
          return output;
        };
    var quietThenLoud = new short[16_384];
    for (int i = 0; i < quietThenLoud.length; i++) {
      quietThenLoud[i] = (short) (i < 3_072 ? 1 + i % 500 : 5_000 + i);
    }
    byte[] speech = Pcm.toBytes(quietThenLoud, 0, quietThenLoud.length);
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.hear(speech);
      caller.await(SpeechStarted.class);
      connected.countDown();
      assertThat(caller.await(PartialTranscript.class).text()).isEqualTo("so far");
      caller.stayQuiet(700);

      assertThat(caller.await(Transcribed.class).text()).isEqualTo("whole");
      assertThat(received.toByteArray()).startsWith(speech);
      assertThat(loudSamples(Pcm.toSamples(received.toByteArray()))).isEqualTo(16_384 - 3_072);
    }
  }

  @Test
  void speechWhoseAudioSimplyStopsIsStillAnswered() throws Exception {
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.speak(600);
      assertThat(caller.await(ResponseDone.class).outcome()).isEqualTo(Outcome.COMPLETED);
      assertThat(recognised.getFirst()).hasSize(600 * 16);
    }
  }

  @Test
  void aDroppedRecognitionIsReplayedWithTheSameSamples() throws Exception {
    server.recognizer =
        (pcm, _) -> {
          recognised.add(pcm);
          if (recognised.size() == 1) {
            throw new StreamException("reset", "connection", true, null);
          }
          return "second try";
        };
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.takeTurn();
      assertThat(caller.await(Transcribed.class).text()).isEqualTo("second try");
      assertThat(recognised.get(1)).isEqualTo(recognised.get(0));
      assertThat(caller.all(Failed.class)).isEmpty();
    }
  }

  @Test
  void aPushedTurnHoldsAllItsSamplesSinceTheClear() throws Exception {
    server.recognizer = (pcm, _) -> pcm.length + " samples";
    try (var caller = new TestCaller(server, null)) {
      caller.speak(300);
      caller.submit(new Command.ClearInput());
      caller.speak(50);
      caller.submit(new Command.CommitInput());
      assertThat(caller.await(Refused.class).problem().kind())
          .isEqualTo(Problem.Kind.NOTHING_TO_COMMIT);
      caller.speak(450);
      caller.stayQuiet(1_000);
      caller.submit(new Command.CommitInput());

      assertThat(caller.await(Transcribed.class).text()).isEqualTo("24000 samples");
    }
  }

  /// Speech so quiet, as the call begins, may be the room's.
  private static byte[] doubtfulSpeech(int millis) {
    short[] samples = Pcm.toSamples(TestCalls.tone(millis, TestCaller.RATE));
    for (int i = 0; i < samples.length; i++) {
      samples[i] = (short) (samples[i] * 0.21);
    }
    return Pcm.toBytes(samples, 0, samples.length);
  }

  @Test
  void aCommitTakesQuietSpeechThatWasStillInDoubt() throws Exception {
    byte[] speech = doubtfulSpeech(1_600);
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.hear(speech);
      caller.submit(new Command.CommitInput());
      caller.await(Transcribed.class);

      assertThat(recognised).containsExactly(Pcm.toSamples(speech));
      assertThat(caller.all(Refused.class)).isEmpty();
    }
  }

  @Test
  void aClearDropsQuietSpeechThatWasStillInDoubt() throws Exception {
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.hear(doubtfulSpeech(1_600));
      caller.submit(new Command.ClearInput());
      caller.stayQuiet(5_000);
      caller.takeTurn();
      caller.await(ResponseDone.class);

      assertThat(caller.all(SpeechStarted.class)).hasSize(1);
      assertThat(recognised).hasSize(1);
    }
  }

  @Test
  void aFullPushToTalkBufferRefusesMoreAndCanStillBeCommitted() throws Exception {
    try (var caller = new TestCaller(server, null)) {
      caller.stayQuiet(360_000);
      assertThatThrownBy(() -> caller.stayQuiet(100)).hasMessageContaining("six minutes");
      caller.submit(new Command.CommitInput());
      assertThat(caller.await(Transcribed.class).seconds()).isEqualTo(360);
    }
  }

  @Test
  void changingDetectionInMidSpeechKeepsTheSpeech() throws Exception {
    try (var caller = new TestCaller(server, new TurnDetection.Semantic(0, true, true))) {
      caller.speak(500);
      caller.submit(
          new Command.Configure(
              new CallOptions(
                  AudioFormat.pcm(TestCaller.RATE), "", TestCaller.BY_SILENCE, TestCaller.SPOKEN)));
      caller.takeTurn();
      caller.await(ResponseDone.class);
      assertThat(loudSamples(recognised.getFirst()))
          .isEqualTo(2 * loudSamples(Pcm.toSamples(TestCalls.tone(500, TestCaller.RATE))));
      assertThat(caller.all(SpeechStarted.class)).hasSize(1);
    }
  }

  @Test
  void aLongSilenceAfterAClearedTurnLeavesTheCallListening() throws Exception {
    server.recognizer =
        (_, _) -> {
          Thread.sleep(60_000);
          return "cleared";
        };
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.takeTurn();
      caller.submit(new Command.ClearInput());
      caller.await(CallEvent.InputCleared.class);
      server.recognizer = (_, _) -> "still here";

      caller.stayQuiet(370_000);
      caller.takeTurn();

      assertThat(caller.await(Transcribed.class).text()).isEqualTo("still here");
    }
  }

  @Test
  void audioStraightAfterACommitReachesAStreamingRecogniserOnlyInTheNextTurn() throws Exception {
    server.streamingRecognizer =
        (scope, input) -> {
          var output = new OutputBuffer();
          scope.fork(
              "recogniser",
              () -> {
                int bytes = 0;
                for (Chunk chunk = input.next(); chunk != null; chunk = input.next()) {
                  bytes += ((Chunk.Audio) chunk.part()).bytes().length;
                  output.append(chunk.carrying(new Chunk.Text(bytes / 32 + " ms", true)));
                }
                output.close();
              });
          return output;
        };
    byte[] second = TestCalls.tone(1_000, TestCaller.RATE);
    try (var caller = new TestCaller(server, null)) {
      for (int round = 0; round < 50; round++) {
        caller.hear(second);
        caller.await(PartialTranscript.class);
        caller.submit(new Command.CommitInput());
        caller.hear(second);
        caller.submit(new Command.CommitInput());

        assertThat(caller.await(Transcribed.class).text()).isEqualTo("1000 ms");
        assertThat(caller.await(Transcribed.class).text()).isEqualTo("1000 ms");
      }
    }
  }
}
