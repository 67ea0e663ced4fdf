package dev.antiphon.browser;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.Antiphon;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.media.internal.codec.Wav;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.internal.speech.SegmentSynthesizer;
import dev.antiphon.providers.testing.LocalModels;
import dev.antiphon.providers.testing.doubao.Answer;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.testing.TestCalls;
import java.io.File;
import java.nio.ShortBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Headless Chromium uses the console, with a recording as its microphone. The caller's speech is
/// synthesised, voice detection and recognition are real, and the agent and its voice are
/// simulated.
class ConsoleTest {
  private static final Path SCRIPTS = Prerequisites.root().resolve("system-tests/browser");
  private static final int RATE = 44_100;
  private static final String STORY = "Please tell me a story.";
  private static final String WEATHER = "What is the weather in Paris?";

  private record Line(String text, int pauseMillis) {}

  @TempDir private static Path folder;
  private static Antiphon server;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "playback",
        "latency",
        "inputs",
        "failures",
        "own-page",
        "resume",
        "reconnect",
        "recovery",
        "controls",
        "speech" // Last: it keeps real time, and other test classes start with heavy work.
      })
  void cascade(String script) throws Exception {
    run(chromium(), script, port());
  }

  @Test
  void speechToSpeech() throws Exception {
    Path chromium = chromium();
    recordConversation();
    try (var doubao = new DoubaoSimulator().endOfSpeech(Duration.ofMillis(600));
        var relay =
            Antiphon.builder()
                .port(0)
                .setting("PIPELINE", "doubao-dialogue")
                .setting("DOUBAO_BASE_URL", doubao.baseUrl())
                .setting("DOUBAO_API_KEY", DoubaoSimulator.API_KEY)
                .start()) {
      doubao.transcripts(STORY).reply(_ -> Answer.of("Once there was a river.", 60_000));
      run(chromium, "service", relay.port());
    }
  }

  private static Path chromium() {
    Optional<Path> chromium =
        Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
            .map(directory -> Path.of(directory, "chromium"))
            .filter(Files::isExecutable)
            .findFirst();
    Prerequisites.require(chromium.isPresent(), "chromium, which .ci/run installs,");
    Prerequisites.require(
        Files.exists(SCRIPTS.resolve("node_modules/playwright-core")),
        "playwright-core, which .ci/run installs,");
    return chromium.get();
  }

  private static void run(Path chromium, String script, int port) throws Exception {
    String url = "http://127.0.0.1:" + port + "/";
    Path log = folder.resolve(script + ".txt");
    var builder =
        new ProcessBuilder("node", script + ".mjs", chromium.toString(), url, folder.toString())
            .directory(SCRIPTS.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().keySet().retainAll(Set.of("PATH", "HOME")); // No proxy.
    Process process = builder.start();
    try {
      boolean ended = process.waitFor(170, TimeUnit.SECONDS);
      String output = Files.readString(log);
      assertThat(ended).as("The script ends. Its output:%n%s", output).isTrue();
      assertThat(process.exitValue()).as("Its exit code, after:%n%s", output).isZero();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  @AfterAll
  static void stop() {
    if (server != null) {
      server.close();
    }
  }

  /// Starts the server for the first test that is not skipped.
  private static int port() throws Exception {
    if (server == null) {
      recordConversation();
      record("question.wav", new Line(WEATHER, 0));
      server =
          Antiphon.builder()
              .port(0)
              .setting("API_KEYS", "console-test-7Hq2xVd9LmR4tZw8,a/b+c%41(d)9Xk3Tq7Wm2Zr5Jn==")
              .setting("MAX_CALLS", "4")
              .setting("MAX_CALLS_PER_KEY", "5") // So that one key can fill the server.
              .setting("JOURNAL_URL", "jdbc:sqlite:" + folder.resolve("journal.db"))
              .recognizer(LocalModels.speech().recognizer())
              .synthesizer(tones())
              .agent(_ -> ConsoleTest::answer)
              .start();
    }
    return server.port();
  }

  /// The lines come a second time with long pauses, for a machine too busy to answer in short ones.
  private static void recordConversation() throws Exception {
    record(
        "conversation.wav",
        new Line(STORY, 2_500),
        new Line(WEATHER, 12_000),
        new Line(STORY, 10_000),
        new Line(WEATHER, 10_000));
  }

  /// Each line also has half a second of silence before it.
  private static void record(String name, Line... lines) throws Exception {
    ShortBuffer samples = ShortBuffer.allocate(60 * RATE);
    var spoken = new HashMap<String, short[]>();
    for (Line line : lines) {
      if (!spoken.containsKey(line.text())) {
        spoken.put(line.text(), LocalModels.speak(line.text(), RATE));
      }
      samples.put(new short[RATE / 2]).put(spoken.get(line.text()));
      samples.put(new short[RATE / 100 * line.pauseMillis() / 10]);
    }
    short[] recording = new short[samples.flip().remaining()];
    for (int i = 0; i < recording.length; i++) {
      recording[i] = (short) (samples.get() / 4); // The browser's gain control would clip it.
    }
    Files.write(folder.resolve(name), Wav.encode(recording, recording.length, RATE));
  }

  private static void answer(Prompt prompt, Reply reply) throws InterruptedException {
    String heard = prompt.userText().toLowerCase(Locale.ROOT);
    if (heard.contains("weather")) {
      Thread.sleep(300);
      reply.say("It is sunny. <script>document.title = 'ran'</script>");
    } else if (heard.contains("story")) {
      reply.say("Once there was a river. ".repeat(200));
    } else if (heard.contains("recall")) {
      List<Message> history = prompt.messages();
      reply.say(
          "You said "
              + ((Message.User) history.getFirst()).text()
              + ", in "
              + history.size()
              + ".");
    } else if (heard.contains("instructions")) {
      reply.say("They are: " + prompt.instructions());
    } else {
      reply.say("Hi.");
    }
  }

  /// "Hi." is shorter than what the page gathers before it plays.
  private static Synthesizer tones() {
    return new SegmentSynthesizer(
        (text, _, out) ->
            out.audio(AudioFormat.pcm(RATE), TestCalls.tone(text.equals("Hi.") ? 60 : 400, RATE)),
        500);
  }
}
