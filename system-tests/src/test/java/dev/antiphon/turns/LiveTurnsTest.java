package dev.antiphon.turns;

import static dev.antiphon.turns.LiveCaller.SPEECH_STARTED;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.turn.internal.replay.TurnRecording;
import dev.antiphon.turn.internal.replay.TurnReplay;
import dev.antiphon.turns.LiveCaller.Protocol;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/// The coordinator as a caller meets it: over a socket, with speech that flows in real time through
/// the real voice detector. Only the transcripts are scripted. Stories that need neither are the
/// server's `CoordinatedTurnsTest`.
///
/// Every call ends with a spoken goodbye, so whatever the server was going to do about earlier
/// sounds has been done. Its recording must then replay to the same decisions.
@Execution(ExecutionMode.CONCURRENT)
@ParameterizedClass(name = "streaming: {0}")
@ValueSource(booleans = {false, true})
class LiveTurnsTest {
  private static final String GOODBYE = "Thank you, goodbye.";
  private static final Script SCRIPT = new Script();
  private static final Map<Boolean, Stage> STAGES = new ConcurrentHashMap<>();

  @TempDir private static Path recordings;
  private static Sound goodbye;

  @Parameter private boolean streaming;
  private LiveCaller caller;

  /// A test that fails prints its call's timeline.
  @RegisterExtension
  final AfterEachCallback hangUp = test -> leave(test.getExecutionException().isPresent());

  @BeforeAll
  static void start() throws Exception {
    goodbye = line(GOODBYE);
    for (String sentence : Stage.STORY) {
      SCRIPT.learn(Stage.sentence(sentence).scaled(LiveCaller.ECHO_GAIN));
    }
    STAGES.put(false, new Stage(SCRIPT.batch(), recordings, _ -> LiveTurnsTest::respond));
    STAGES.put(true, new Stage(SCRIPT.streaming(), recordings, _ -> LiveTurnsTest::respond));
  }

  @AfterAll
  static void stop() {
    STAGES.values().forEach(Stage::close);
  }

  private void leave(boolean failed) throws Exception {
    if (caller != null && failed) {
      for (TurnReplay.Entry entry : TurnReplay.of(STAGES.get(streaming).hangUp(caller)).entries()) {
        IO.println(caller.callId + " " + entry.millis() + " " + entry.text());
      }
    } else if (caller != null) {
      caller.close();
    }
  }

  @Test
  void aBackchannelLeavesTheReplyPlaying() throws Exception {
    assertThat(talksOnThrough(line("Mm-hmm."))).contains("discard backchannel");
  }

  @Test
  void aNoiseBurstLosesNoWord() throws Exception {
    assertThat(talksOnThrough(Sound.burst(400, 1))).noneMatch(each -> each.startsWith("yield"));
  }

  @Test
  void echoOfTheReplyIsNoTurn() throws Exception {
    call(Protocol.STOCK).echoes(true);
    caller.microphone.finish(2_000); // Faint speech that starts with the call is background.
    String story = caller.ask(Stage.TELL_STORY);
    assertThat(caller.client.typesThrough("response.done")).doesNotContain(SPEECH_STARTED);
    caller.echoes(false);

    assertThat(assertStoryWasHeardOut(story)).contains("discard echo");
  }

  @Test
  void anExtendedClientIsToldOfThePauseAndTheResume() throws Exception {
    Sound sound = wordless();
    String story = call(Protocol.ANTIPHON_V1).ask(Stage.TELL_STORY);
    caller.microphone.say(200, sound);
    caller.client.awaitResponse();

    assertThat(assertStoryWasHeardOut(story))
        .containsSubsequence("pause overlap", "resume no_text", "discard no_text");
    assertThat(caller.arrivals())
        .extracting(Arrival::type)
        .filteredOn(type -> type.equals(Arrival.AUDIO) || type.startsWith("antiphon.playback"))
        .containsSequence("antiphon.playback.paused", "antiphon.playback.resumed", Arrival.AUDIO)
        .doesNotContain("antiphon.playback.cleared");
  }

  /// With less, a stock client would run dry if the second one came 100 ms late. Two threads race
  /// over that delta, so there are many replies.
  @Test
  void theFirstDeltaOutlastsNetworkJitter() throws Exception {
    for (int i = 0; i < 40; i++) {
      try (var brief = STAGES.get(streaming).call(Protocol.STOCK)) {
        String story = brief.ask(Stage.TELL_STORY);

        int samples = brief.client.packets(story).getFirst().length / 2;
        assertThat(samples / Sound.SAMPLES_PER_MILLI).isGreaterThanOrEqualTo(120);
      }
    }
  }

  @Test
  void stopAndARequestGetsAnAnswer() throws Exception {
    Sound request = line("Stop, what time is it?");
    call(Protocol.STOCK).ask(Stage.TELL_ENDLESS_STORY);
    caller.microphone.say(200, request);

    assertReplyIsCutOff();
    assertAnswered();
    List<String> decisions = sayGoodbye();
    assertThat(caller.transcripts())
        .as("Turns, after %s", decisions)
        .containsExactly(request.words, GOODBYE);
  }

  private static Sound line(String words) throws InterruptedException {
    return SCRIPT.learn(Sound.spoken(words));
  }

  private static Sound wordless() throws InterruptedException {
    return Sound.spoken("Marmalade and lemonade.").reversed();
  }

  /// A request of which no sentence was heard is joined to the next one.
  private static void respond(Prompt prompt, Reply reply) throws InterruptedException {
    if (prompt.userText().endsWith(GOODBYE)) {
      reply.say(Stage.FAREWELL);
    } else {
      Stage.respond(prompt, reply);
    }
  }

  private LiveCaller call(Protocol protocol) {
    caller = STAGES.get(streaming).call(protocol);
    return caller;
  }

  private List<String> talksOnThrough(Sound sound) throws Exception {
    String story = call(Protocol.STOCK).ask(Stage.TELL_STORY);
    caller.microphone.say(200, sound);
    caller.client.awaitResponse();
    List<String> decisions = assertStoryWasHeardOut(story);
    assertThat(caller.client.events())
        .extracting(event -> event.get("type").asText())
        .filteredOn(type -> type.startsWith("input_audio_buffer"))
        .as("Events of input, the goodbye's among them")
        .containsExactly(SPEECH_STARTED, "input_audio_buffer.speech_stopped", LiveCaller.COMMITTED);
    return decisions;
  }

  /// Every sample came once, and the only turn was the goodbye.
  private List<String> assertStoryWasHeardOut(String story) throws Exception {
    List<String> decisions = sayGoodbye();
    assertThat(caller.transcripts()).as("Turns, after %s", decisions).containsExactly(GOODBYE);
    assertThat(caller.responses()).containsExactly("completed", "completed");
    assertThat(Arrays.mismatch(caller.client.audio(story), Stage.storyAudio())).isEqualTo(-1);

    return decisions;
  }

  private void assertReplyIsCutOff() {
    assertThat(caller.client.typesThrough(SPEECH_STARTED)).noneMatch(type -> type.endsWith("done"));
    assertThat(caller.client.typesThrough("response.output_audio.done"))
        .doesNotContain("response.output_audio.delta");
    JsonNode cut = caller.client.awaitResponse();
    assertThat(cut.at("/status_details/reason").asText()).isEqualTo("turn_detected");
  }

  private void assertAnswered() throws InterruptedException {
    JsonNode response = caller.client.awaitResponse();
    assertThat(response.get("status").asText()).isEqualTo("completed");
    assertThat(caller.client.audio(response.at("/output/0/id").asText()))
        .hasSameSizeAs(Stage.sentence(Stage.ANSWER).bytes());
  }

  /// Ends the call, and returns each of its decisions as an action and a reason.
  private List<String> sayGoodbye() throws Exception {
    caller.microphone.finish(1_000);
    caller.microphone.say(0, goodbye);
    awaitSpoken(Stage.FAREWELL);
    TurnRecording recording = STAGES.get(streaming).hangUp(caller);
    assertThat(TurnReplay.of(recording).divergences()).as("Where the replay differs").isEmpty();
    return recording.steps().stream()
        .flatMap(step -> step.decisions().stream())
        .map(decided -> decided.action() + " " + decided.code())
        .toList();
  }

  private void awaitSpoken(String words) {
    JsonNode response;
    do {
      response = caller.client.awaitResponse();
    } while (!response.at("/output/0/content/0/transcript").asText().equals(words));
  }
}
