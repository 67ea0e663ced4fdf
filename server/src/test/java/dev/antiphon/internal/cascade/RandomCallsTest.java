package dev.antiphon.internal.cascade;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallLimits;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.providers.internal.speech.BatchRecognizer;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnCoordinator;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import dev.antiphon.turn.TurnSnapshot;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Throws seeded commands, audio, delays and stage failures at calls. Each must keep its events in
/// order, and still answer a turn afterwards.
class RandomCallsTest {
  private static final int CALLS = Integer.getInteger("antiphon.random.calls", 24);
  private static final int AT_ONCE = 8;
  private static final int STEPS = 80;
  private static final String LAST_WORDS = "this is my last question";
  private static final List<String> HEARD =
      List.of("", "", "words", "some more words", "stop", "mm-hmm", "I want to", "One. Two.");
  private static final short LAST_LEVEL = 12_345;
  private static final List<Tool.Spec> CLIENT_TOOLS = List.of(new Tool.Spec("theirs", "", "{}"));
  private static final byte[] TONE = TestCalls.tone(600, TestCaller.RATE);

  @ParameterizedTest(name = "with the coordinator: {0}")
  @ValueSource(booleans = {false, true})
  void everyCallStaysInOrderAndStillAnswers(boolean coordinated) throws Exception {
    try (var threads = Executors.newFixedThreadPool(AT_ONCE)) {
      var runs =
          IntStream.range(0, CALLS)
              .mapToObj(seed -> threads.submit(new Run(seed, coordinated)))
              .toList();
      for (Future<?> run : runs) {
        run.get();
      }
    }
  }

  private static final class Run implements Callable<Void>, TurnManagerProvider {
    private final int seed;
    private final boolean coordinated;
    private final Random random;
    private final Random stageRandom;
    private volatile boolean calm;

    Run(int seed, boolean coordinated) {
      this.coordinated = coordinated;
      this.seed = seed;
      random = new Random(31L * seed + 7);
      stageRandom = new Random(random.nextLong());
    }

    @Override
    public Void call() throws Exception {
      var limits = new CallLimits(1, Duration.ofMillis(60), Duration.ofHours(1), Duration.ZERO);
      TurnManagerProvider turns = coordinated ? TurnCoordinator.builder().build() : this;
      try (var server = new TestCalls(limits, turns, Duration.ofMinutes(1))) {
        makeUnreliable(server);
        try (var caller = new TestCaller(server, detection())) {
          caller.pausesAtOnce = random.nextBoolean();
          for (int i = 0; i < STEPS; i++) {
            step(caller);
          }
          takeLastTurn(caller);
          EventOrder.check(caller.all(Object.class));
        }
      } catch (AssertionError e) {
        throw new AssertionError("With seed " + seed, e);
      }
      return null;
    }

    private void makeUnreliable(TestCalls server) {
      server.recognizer =
          (pcm, _) -> {
            falter();
            boolean last = IntStream.range(0, pcm.length).anyMatch(i -> pcm[i] == LAST_LEVEL);
            return last ? LAST_WORDS : HEARD.get(stageRandom.nextInt(HEARD.size()));
          };
      if (random.nextBoolean()) { // It then follows the live audio, and answers at its end.
        server.streamingRecognizer = new BatchRecognizer(server.recognizer);
      }
      server.synthesizer =
          (text, scope, out) -> {
            falter();
            TestCalls.speaking(5 + stageRandom.nextInt(80)).speak(text, scope, out);
            falter();
          };
      Tool ours =
          Tool.of(
              "ours",
              "",
              _ -> {
                falter();
                return "done";
              });
      server.agent(((Agent) this::respond).withTools(ours));
    }

    private void respond(Prompt prompt, Reply reply) throws InterruptedException {
      if (prompt.userText().endsWith(LAST_WORDS)) {
        reply.say(LAST_WORDS);
        return;
      }
      for (int pieces = stageRandom.nextInt(4); pieces > 0; pieces--) {
        reply.say(List.of("One. ", "Two.", " and", "🎉", "好。").get(stageRandom.nextInt(5)));
        falter();
      }
      if (stageRandom.nextInt(4) == 0) {
        reply.callTool(new Message.ToolCall("", stageRandom.nextBoolean() ? "ours" : "theirs", ""));
      }
    }

    private void falter() throws InterruptedException {
      if (!calm) {
        Thread.sleep(stageRandom.nextLong(3) * stageRandom.nextInt(10));
        if (stageRandom.nextInt(20) == 0 && !calm) {
          throw new StreamException("simulated", "", stageRandom.nextBoolean(), null);
        }
      }
    }

    private TurnDetection detection() {
      boolean creates = random.nextInt(4) > 0;
      boolean interrupts = random.nextInt(4) > 0;
      return switch (random.nextInt(coordinated ? 8 : 4)) {
        case 0 -> null;
        case 1, 4, 5, 6, 7 -> new TurnDetection.Semantic(0, creates, interrupts);
        default ->
            new TurnDetection.Silence(
                0.5,
                random.nextInt(400),
                random.nextInt(500),
                20 * random.nextInt(2),
                creates,
                interrupts);
      };
    }

    private void step(TestCaller caller) throws InterruptedException {
      switch (random.nextInt(24)) {
        case 0, 1, 2, 3 -> caller.call().hear(TONE, 0, 2 * random.nextInt(TONE.length / 2));
        case 4, 5, 6, 7 -> caller.stayQuiet(random.nextInt(1_000));
        case 8 -> caller.submit(new Command.CommitInput());
        case 9 -> caller.submit(new Command.ClearInput());
        case 10 -> configure(caller, detection());
        case 11, 12, 13 -> {
          ReplyOptions options = TestCaller.reply(random.nextInt(4) > 0, CLIENT_TOOLS);
          caller.submit(new Command.Respond(options, random.nextInt(5) == 0, null, null));
        }
        case 14 -> caller.submit(new Command.Cancel(null));
        case 15 -> caller.submit(new Command.Truncate(lastReply(caller), random.nextInt(200)));
        case 16 -> caller.submit(new Command.DeleteItem(lastReply(caller)));
        case 17 -> caller.type("typed");
        default -> Thread.sleep(random.nextInt(30));
      }
    }

    private static String lastReply(TestCaller caller) {
      List<CallEvent.MessageStarted> replies = caller.all(CallEvent.MessageStarted.class);
      return replies.isEmpty() ? "none" : replies.getLast().part().itemId();
    }

    private static void configure(TestCaller caller, TurnDetection detection)
        throws InterruptedException {
      AudioFormat format = AudioFormat.pcm(TestCaller.RATE);
      caller.submit(
          new Command.Configure(new CallOptions(format, "", detection, TestCaller.SPOKEN)));
    }

    private void takeLastTurn(TestCaller caller) throws InterruptedException {
      calm = true;
      configure(
          caller,
          coordinated ? new TurnDetection.Semantic(500, true, true) : TestCaller.BY_SILENCE);
      caller.stayQuiet(700);
      var level = new short[TestCaller.RATE / 2];
      Arrays.fill(level, LAST_LEVEL);
      caller.hear(Pcm.toBytes(level, 0, level.length));
      caller.stayQuiet(700);
      caller.await(CallEvent.Transcribed.class, heard -> heard.text().equals(LAST_WORDS));
      caller.await(
          CallEvent.MessageDone.class,
          done -> !done.part().outOfBand() && done.item().text().equals(LAST_WORDS));
      caller.awaitIdle();
      while (caller.all(CallEvent.ResponseDone.class).size()
          < caller
              .all(CallEvent.ResponseCreated.class)
              .size()) { // Out of band, they may be slower.
        caller.await(CallEvent.ResponseDone.class);
      }
    }

    @Override
    public String name() {
      return "hesitant";
    }

    /// The plain manager, which also pauses each sentence for a moment.
    @Override
    public TurnManager open(TurnContext context) {
      TurnManager plain = TurnManagerProvider.plain().open(context);
      var reason = TurnDecision.Reason.of("test");
      return new TurnManager() {
        private long resumeAt = NO_DEADLINE;
        private long paused;

        @Override
        public void send(TurnEvent event, long nowMillis, Consumer<TurnDecision> out) {
          if (nowMillis >= resumeAt) {
            resumeAt = NO_DEADLINE;
            out.accept(new TurnDecision.Resume(paused, reason));
          } else if (event instanceof TurnEvent.PlaybackProgress progress) {
            resumeAt = nowMillis + 20;
            paused = progress.responseId();
            out.accept(new TurnDecision.Pause(paused, reason));
          }
          plain.send(event, nowMillis, out);
        }

        @Override
        public long deadlineMillis() {
          return resumeAt;
        }

        @Override
        public TurnSnapshot snapshot() {
          return plain.snapshot();
        }
      };
    }
  }
}
