package dev.antiphon.internal.cli;

import static dev.antiphon.testing.ScriptedSpeech.beeps;
import static dev.antiphon.testing.ScriptedSpeech.hearing;
import static dev.antiphon.testing.ScriptedSpeech.hello;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.antiphon.Antiphon;
import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Tool;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.internal.speech.SegmentSynthesizer;
import dev.antiphon.providers.testing.ClassifierSimulator;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.Recordings;
import dev.antiphon.turn.AcousticClassifier;
import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.InterruptionClassifier.Verdict;
import dev.antiphon.turn.TurnPolicy;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Live calls with a classifier, policy or turn manager that is not built in.
class CustomTurnsTest {
  @TempDir Path folder;

  private static Antiphon.Builder serverHearing(String... transcripts) {
    return Antiphon.builder().port(0).recognizer(hearing(transcripts)).synthesizer(beeps());
  }

  private static Run call(URI server) {
    return Run.of("call", hello(), "--url", server, "--json").succeeded();
  }

  private String recorded() throws Exception {
    try (Stream<Path> files = Files.list(folder.resolve("calls"))) {
      return Files.readString(Recordings.awaitWhole(files.findAny().orElseThrow()));
    }
  }

  @Test
  @Execution(CONCURRENT)
  void theExampleManagerIsFoundByNameAndRunsTheCall() throws Exception {
    URL examples = Prerequisites.root().resolve("docs/examples").toUri().toURL();
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    try (var withExamples = new URLClassLoader(new URL[] {examples}, usual)) {
      thread.setContextClassLoader(withExamples);
      try (var server =
          serverHearing("Computer, hello there.").setting("TURN_MANAGER", "wake-word").start()) {
        Run run = call(server.uri());

        assertThat(run.each("transcript")).containsExactly("hello there.");
        assertThat(run.each("reply")).singleElement().asString().isNotBlank();
      }
    } finally {
      thread.setContextClassLoader(usual);
    }
  }

  @Test
  @Execution(CONCURRENT)
  void theExampleClassifierAndPolicyRunWithTheOtherSettings() throws Exception {
    try (var speech = new OpenAiSimulator().onTranscription(_ -> "I want to. Over.")) {
      Map<String, String> settings = Simulated.settings(speech, "ASR", "TTS");
      settings.putAll(Map.of("VOICEAGENT_PORT", "0", "VOICEAGENT_TURN_RECORDING_DIR", "calls"));
      try (var example = Program.java(folder, settings, "RadioManners")) {
        call(example.awaitUrl());

        assertThat(recorded()).contains("policy custom", "radio: complete");
        assertThat(example.log())
            .contains("End of turn: this program's own", "Interruption: local");
      }
    }
  }

  @Test
  @Execution(CONCURRENT)
  void theBuildersClassifierAndPolicyDecideTheTurn() {
    var weighed = new CopyOnWriteArrayList<String>();
    var policy =
        new TurnPolicy() {
          @Override
          public long waitMillis(Result result, long configuredMillis) {
            weighed.add(result.source() + " " + configuredMillis);
            return result.source().equals("Hello there.") ? 0 : 60_000;
          }

          @Override
          public Disposition dispose(Verdict verdict) {
            return TurnPolicy.standard().dispose(verdict);
          }
        };
    try (var server =
        serverHearing("Hello there.")
            .endOfTurnClassifier(asked -> new Result(Status.INCOMPLETE, 1, 0, asked.transcript()))
            .turnPolicy(() -> policy)
            .setting("TURN_INCOMPLETE_WAIT_MS", "4321")
            .setting("EOT_LLM_TIMEOUT_MS", "60000")
            .start()) {
      call(server.uri());
    }

    assertThat(weighed).contains("Hello there. 4321");
  }

  @Test
  @Execution(CONCURRENT)
  void aRemoteClassifierServesCallAfterCallAndIsToldOfNoCaller() {
    try (var simulator = new ClassifierSimulator(ClassifierSimulator.Service.LLM)) {
      Antiphon.Builder builder =
          serverHearing("One.", "Two.")
              .agent(_ -> (_, reply) -> reply.say("Yes."))
              .setting("LLM_MODEL", "gpt-4o-mini")
              .setting("LLM_CALL_CONTROL", "true");
      Simulated.classifiers(simulator).forEach(builder::setting);
      try (var server = builder.start()) {
        call(URI.create(server.uri() + "?metadata.customer=lovelace"));
        call(server.uri());
      }

      assertThat(simulator.requests())
          .noneMatch(
              asked -> (asked.text() + asked.headers()).matches("(?is).*(lovelace|call.id).*"))
          .extracting(ClassifierSimulator.Request::transcript)
          .hasSize(4) // Each question is also asked once at start-up.
          .endsWith("One.", "Two.");
    }
  }

  @Test
  void aClassifierThatNoCoordinatorWouldAskIsAnError() {
    Antiphon.Builder builder =
        serverHearing()
            .setting("TURN_MANAGER", "plain")
            .interruptionClassifier(_ -> new Verdict(Label.STOP, 1, "own"));

    assertThatThrownBy(builder::start).hasMessageContainingAll("VOICEAGENT_TURN_MANAGER", "plain");
  }

  @Test
  @Execution(CONCURRENT)
  void theSlowToolPhraseIsTheConfiguredOne() throws IOException {
    var acknowledged = new CountDownLatch(1);
    Tool slow = Tool.of("look", "Looks.", _ -> "" + acknowledged.await(1, TimeUnit.MINUTES));
    Agent agent =
        (prompt, reply) -> {
          if (prompt.messages().getLast() instanceof Message.ToolResult) {
            reply.say("Found.");
          } else {
            reply.callTool(new Message.ToolCall("1", "look", "{}"));
          }
        };
    var voice =
        new SegmentSynthesizer(
            (_, _, out) -> {
              acknowledged.countDown();
              out.audio(AudioFormat.pcm(24_000), new byte[4800]);
            },
            500);
    try (var server =
        serverHearing("Where is it?")
            .synthesizer(voice)
            .agent(_ -> agent.withTools(slow))
            .setting("SLOW_TOOL_ACK_DELAY_MS", "1")
            .setting("SLOW_TOOL_ACK_TEXT", "Hold on.")
            .start()) {
      assertThat(call(server.uri()).each("reply")).containsExactly("Hold on. Found.");
    }
  }

  @Test
  @Execution(CONCURRENT)
  void theBuildersAcousticClassifierHearsItsWindowOfEachPause() throws Exception {
    var heard = new CompletableFuture<short[]>();
    var classifier =
        new AcousticClassifier() {
          @Override
          public Duration window() {
            return Duration.ofMillis(500);
          }

          @Override
          public double[] classify(List<short[]> pauses) {
            heard.complete(pauses.getFirst());
            return new double[pauses.size()];
          }
        };
    try (var server = serverHearing("Hello there.").acousticClassifier(classifier).start()) {
      for (int tries = 0; tries < 5 && !heard.isDone(); tries++) {
        call(server.uri()); // A busy server passes a pause over.
      }

      assertThat(heard.getNow(null)).hasSize(8_000);
    }
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @CsvSource({
    "LLM_MODEL, any, true",
    "LLM_EARLY_REPLIES, false, false",
    "LLM_CALL_CONTROL, true, false",
    "LLM_FALLBACK_CALL_CONTROL, true, false"
  })
  void aConfiguredModelRepliesEarlyUnlessItMayAct(String name, String value, boolean early) {
    var seen = new CopyOnWriteArrayList<Boolean>();
    try (var chat = new OpenAiSimulator()) {
      Antiphon.Builder builder = serverHearing("Hello there.");
      Simulated.settings(chat, "LLM", "LLM_FALLBACK").forEach(builder::setting);
      builder.agent(
          call -> {
            seen.add(call.model().withTools().repliesEarly());
            return (_, reply) -> reply.say("Hi.");
          });
      try (var server = builder.setting(name, value).start()) {
        call(server.uri());
      }
    }

    assertThat(seen).containsExactly(early);
  }

  @Test
  @Execution(CONCURRENT)
  void aModelThatHangsUpInAnEarlyReplyIsHeardFirst() throws Exception {
    try (var server = serverHearing("Goodbye.").setting("TURN_VOTE_WAIT_MS", "1000").start()) {
      assertThat(call(server.uri()).each("reply")).singleElement().asString().contains("Goodbye");
    }
  }
}
