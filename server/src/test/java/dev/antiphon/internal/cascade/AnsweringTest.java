package dev.antiphon.internal.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallEvent.Decided;
import dev.antiphon.internal.call.CallEvent.InputCommitted;
import dev.antiphon.internal.call.CallEvent.MessageDelta;
import dev.antiphon.internal.call.CallEvent.MessageDone;
import dev.antiphon.internal.call.CallEvent.MessageStarted;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.CallEvent.Refused;
import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.CallEvent.SpeechStarted;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnManagerProvider;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// From a committed turn to what the caller hears, and what history keeps of it.
class AnsweringTest {
  private final TestCalls server = new TestCalls();
  private final BlockingQueue<Prompt> prompts = new LinkedBlockingQueue<>();

  @AfterEach
  void close() {
    server.close();
  }

  private void answer(String text) {
    server.agent(
        (prompt, reply) -> {
          prompts.add(prompt);
          reply.say(text);
        });
  }

  private Prompt nextPrompt() throws InterruptedException {
    return prompts.poll(30, TimeUnit.SECONDS);
  }

  @Test
  void noAudioOfAReplyFollowsABargeIn() throws Exception {
    answer("This sentence is one of many. ".repeat(100));
    var random = new Random(5);
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.takeTurn();
      for (int round = 0; round < 25; round++) {
        caller.await(MessageStarted.class);
        for (int frames = random.nextInt(14); frames > 0; frames--) {
          caller.await(TestCaller.Audio.class);
        }
        caller.takeTurn();
        caller.await(SpeechStarted.class);
        assertThat(caller.await(ResponseDone.class).outcome()).isEqualTo(Outcome.INTERRUPTED);
      }

      String allowed = null;
      for (Object sent : caller.all(Object.class)) {
        switch (sent) {
          case SpeechStarted _ -> allowed = null;
          case MessageStarted started -> allowed = started.part().itemId();
          case TestCaller.Audio audio -> assertThat(audio.itemId()).isEqualTo(allowed);
          case MessageDelta delta -> assertThat(delta.part().itemId()).isEqualTo(allowed);
          default -> {}
        }
      }
    }
  }

  @Test
  void historyHoldsOnlyTheSentencesThatWereHeard() throws Exception {
    answer("First one. Second one. Third one.");
    server.synthesizer =
        (text, scope, out) ->
            TestCalls.speaking(text.startsWith("First") ? 100 : 60_000).speak(text, scope, out);
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.takeTurn();
      for (int frames = 0; frames < 20; frames++) { // The first sentence, and more than the lead.
        caller.await(TestCaller.Audio.class);
      }
      caller.takeTurn();

      nextPrompt();
      assertThat(nextPrompt().messages())
          .containsExactly(
              new Message.User("hello"),
              new Message.Assistant("First one.", true),
              new Message.User("hello"));
    }
  }

  @Test
  void aReplyCutBeforeAnyAudioLeavesNoTraceAndCancelsItsStages() throws Exception {
    var stopped = new CountDownLatch(2);
    var synthesising = new CountDownLatch(1);
    server.agent(
        (prompt, reply) -> {
          prompts.add(prompt);
          reply.say("One. Two. Three. And");
          try {
            Thread.sleep(60_000);
          } finally {
            stopped.countDown();
          }
        });
    server.synthesizer =
        (_, _, _) -> {
          try {
            synthesising.countDown();
            Thread.sleep(60_000);
          } finally {
            stopped.countDown();
          }
        };
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.takeTurn();
      synthesising.await();
      caller.takeTurn();

      nextPrompt();
      assertThat(nextPrompt().messages()).containsExactly(new Message.User("hello hello"));
      assertThat(stopped.await(30, TimeUnit.SECONDS)).isTrue();
    }
  }

  @Test
  void aSentenceIsSpokenWhileTheAgentStalls() throws Exception {
    var heard = new CountDownLatch(1);
    server.agent(
        (_, reply) -> {
          reply.say("好的。明天");
          heard.await();
          reply.say("见。😀");
        });
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();
      assertThat(caller.await(MessageDelta.class).text()).isEqualTo("好的。");
      caller.await(TestCaller.Audio.class);
      heard.countDown();
      assertThat(caller.await(MessageDone.class).item().text()).isEqualTo("好的。明天见。😀");
      assertThat(
              caller.all(MessageDelta.class).stream()
                  .map(MessageDelta::text)
                  .collect(Collectors.joining()))
          .isEqualTo("好的。明天见。😀");
    }
  }

  @Test
  void aStallEndsASentenceAtAFullStopButNotInAPriceOrATitle() throws Exception {
    var heard = new CountDownLatch(1);
    server.agent(
        (_, reply) -> {
          reply.say("Let me check.");
          heard.await();
          for (String piece : List.of(" Dr.", " Lee costs $7.", "25.")) {
            reply.say(piece);
            Thread.sleep(300);
          }
        });
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();
      caller.await(TestCaller.Audio.class);
      heard.countDown();
      caller.await(ResponseDone.class);
      assertThat(caller.all(MessageDelta.class).stream().map(delta -> delta.text().strip()))
          .containsExactly("Let me check.", "Dr. Lee costs $7.25.");
    }
  }

  @Test
  void aReplyWithNothingToSayStillEnds() throws Exception {
    answer("🎉🎉");
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.takeTurn();
      assertThat(caller.await(ResponseDone.class).outcome()).isEqualTo(Outcome.COMPLETED);
      caller.awaitIdle();
      assertThat(caller.all(TestCaller.Audio.class)).isEmpty();
    }
  }

  @Test
  void audioIsPacedAndNoSampleIsLostAcrossAStall() throws Exception {
    byte[] voice = TestCalls.tone(810, TestCalls.VOICE_RATE);
    answer("Hi.");
    server.synthesizer =
        (_, _, out) -> {
          AudioFormat format = AudioFormat.pcm(TestCalls.VOICE_RATE);
          out.audio(format, Arrays.copyOf(voice, 24_001));
          Thread.sleep(600);
          out.audio(format, Arrays.copyOfRange(voice, 24_001, voice.length));
        };
    try (var caller = new TestCaller(server, null)) {
      long asked = System.nanoTime();
      caller.askForResponse();
      caller.await(ResponseDone.class);

      var heard = new ByteArrayOutputStream();
      long sentMicros = 0;
      for (TestCaller.Audio audio : caller.all(TestCaller.Audio.class)) {
        heard.writeBytes(Pcm.toBytes(audio.samples(), 0, audio.samples().length));
        sentMicros += audio.micros();
        assertThat(sentMicros - (audio.atNanos() - asked) / 1000).isLessThanOrEqualTo(200_000);
      }
      assertThat(heard.toByteArray()).isEqualTo(voice);
    }
  }

  @Test
  void synthesisStaysTwoSentencesAhead() throws Exception {
    var synthesised = new AtomicInteger();
    answer("This is one of many sentences. ".repeat(20));
    server.synthesizer =
        (text, scope, out) -> {
          synthesised.incrementAndGet();
          TestCalls.speaking(60_000).speak(text, scope, out);
        };
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();
      for (int frames = 0; frames < 30; frames++) {
        caller.await(TestCaller.Audio.class);
      }
      assertThat(synthesised.get()).isBetween(2, 3);
    }
  }

  @Test
  void aFailedAgentIsNeverQuotedAndKeepsWhatItHadSaid() throws Exception {
    server.agent(
        (_, reply) -> {
          reply.say("Here it is. The rest of");
          throw new IllegalStateException("secret detail");
        });
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();
      ResponseDone done = caller.await(ResponseDone.class);
      assertThat(done.problem().kind()).isEqualTo(Problem.Kind.AGENT_FAILED);
      assertThat(((Item.Message) done.output().getFirst()).text()).isEqualTo("Here it is.");
      assertThat(caller.all(CallEvent.class).toString()).doesNotContain("secret");
    }
  }

  @Test
  void failedSynthesisKeepsWhatWasPlayedAndTheCallGoesOn() throws Exception {
    answer("Good one. Bad one. Never said.");
    server.synthesizer =
        (text, scope, out) -> {
          if (text.startsWith("Bad")) {
            throw new StreamException("dropped");
          }
          TestCalls.speaking(100).speak(text, scope, out);
        };
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.takeTurn();
      assertThat(caller.await(ResponseDone.class).problem().kind())
          .isEqualTo(Problem.Kind.SYNTHESIS_FAILED);
      caller.awaitIdle();
      caller.takeTurn();
      nextPrompt();
      assertThat(nextPrompt().messages()).contains(new Message.Assistant("Good one.", true));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"AGENT_FAILED", "SYNTHESIS_FAILED", "RECOGNITION_FAILED"})
  void aStageThatNeverAnswersIsGivenUpOn(Problem.Kind stage) throws Exception {
    var limits = new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO);
    try (var impatient =
        new TestCalls(limits, TurnManagerProvider.plain(), Duration.ofSeconds(1))) {
      switch (stage) {
        case AGENT_FAILED -> impatient.agent((_, _) -> Thread.sleep(60_000));
        case SYNTHESIS_FAILED -> impatient.wholeSynthesizer = (_, _) -> new OutputBuffer();
        default -> impatient.streamingRecognizer = (_, _) -> new OutputBuffer();
      }
      try (var caller = new TestCaller(impatient, null)) {
        caller.speak(100);
        caller.submit(new Command.CommitInput());
        caller.askForResponse();
        assertThat(caller.await(ResponseDone.class).problem().kind()).isEqualTo(stage);
      }
    }
  }

  @Test
  void aSecondResponseIsRefusedWhileTheFirstIsBeingWritten() throws Exception {
    server.agent((_, _) -> Thread.sleep(60_000));
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();
      caller.askForResponse();
      assertThat(caller.await(Refused.class).problem().kind())
          .isEqualTo(Problem.Kind.RESPONSE_ALREADY_ACTIVE);
      caller.submit(new Command.Cancel(null));
      assertThat(caller.await(ResponseDone.class).outcome()).isEqualTo(Outcome.CANCELLED);
      caller.submit(new Command.Cancel(null));
      assertThat(caller.await(Refused.class).problem().kind())
          .isEqualTo(Problem.Kind.NOTHING_TO_CANCEL);
    }
  }

  @Test
  void speechThatMayNotInterruptIsHeldBackAndAnsweredAfterwards() throws Exception {
    answer("Hello.");
    var release = new CountDownLatch(1);
    server.synthesizer =
        (text, scope, out) -> {
          release.await();
          TestCalls.speaking(100).speak(text, scope, out);
        };
    try (var caller =
        new TestCaller(server, new TurnDetection.Silence(0.5, 300, 500, 0, true, false))) {
      caller.askForResponse();
      caller.await(MessageStarted.class);
      caller.speak(500);
      caller.stayQuiet(700);
      caller.await(Decided.class, decision -> decision.action().equals("respond"));
      release.countDown();

      assertThat(caller.await(ResponseDone.class).outcome()).isEqualTo(Outcome.COMPLETED);
      caller.await(SpeechStarted.class);
      caller.await(InputCommitted.class);
      assertThat(caller.await(ResponseDone.class).outcome()).isEqualTo(Outcome.COMPLETED);
      nextPrompt();
      assertThat(nextPrompt().messages())
          .containsExactly(new Message.Assistant("Hello.", false), new Message.User("hello"));
    }
  }

  @Test
  void anAgentThatFailsAfterAFullStopIsNotBlamedOnTheSynthesiser() throws Exception {
    server.synthesizer = TestCalls.speaking(700);
    server.agent(
        (_, reply) -> {
          reply.say("Here it is. That is all.");
          throw new IllegalStateException("dropped");
        });
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();

      assertThat(caller.await(ResponseDone.class).problem().kind())
          .isEqualTo(Problem.Kind.AGENT_FAILED);
    }
  }

  @Test
  void aRetryStraightAfterFailedSynthesisIsNotToldOfUnspokenWords() throws Exception {
    var limits = new CallLimits(1, Duration.ofMinutes(1), Duration.ofHours(1), Duration.ZERO);
    try (var farAhead = new TestCalls(limits, TurnManagerProvider.plain(), Duration.ofMinutes(1))) {
      farAhead.agent(
          (prompt, reply) -> {
            prompts.add(prompt);
            reply.say("Good one. Bad one. Never said.");
          });
      farAhead.synthesizer =
          (text, scope, out) -> {
            if (text.startsWith("Bad")) {
              throw new StreamException("dropped");
            }
            TestCalls.speaking(10_000).speak(text, scope, out);
          };
      try (var caller = new TestCaller(farAhead, null)) {
        caller.askForResponse();
        caller.await(ResponseDone.class);
        caller.askForResponse();

        nextPrompt();
        assertThat(nextPrompt().messages())
            .containsExactly(new Message.Assistant("Good one.", true));
      }
    }
  }

  @Test
  void playbackIsStoppedBeforeTheWriterCanTellOfTheSpeech() throws Exception {
    server.synthesizer = TestCalls.speaking(60_000);
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.askForResponse();
      caller.await(TestCaller.Audio.class);
      caller.speak(200);
      caller.await(ResponseDone.class);

      assertThat(caller.all(CallEvent.class).stream().map(e -> e.getClass().getSimpleName()))
          .containsSubsequence("PlaybackCleared", "SpeechStarted", "MessageDone");
    }
  }
}
