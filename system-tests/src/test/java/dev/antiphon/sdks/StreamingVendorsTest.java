package dev.antiphon.sdks;

import static dev.antiphon.providers.testing.streaming.SocketSimulator.API_KEY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.antiphon.Antiphon;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.providers.testing.streaming.CartesiaSimulator;
import dev.antiphon.providers.testing.streaming.DeepgramSimulator;
import dev.antiphon.providers.testing.streaming.ElevenLabsSimulator;
import dev.antiphon.providers.testing.streaming.SynthesisSimulator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// OpenAI's own SDK holds a call through the simulators of the streaming vendors.
@Execution(ExecutionMode.CONCURRENT)
class StreamingVendorsTest {
  /// One short sentence, and then long ones, so that whole sentences could not pass for words.
  private static final String STORY =
      "Once upon a time. "
          + IntStream.rangeClosed(1, 8)
              .mapToObj(
                  day ->
                      "On day %d the old river ran past the mill and the church and the school"
                              .formatted(day)
                          + " and all the farms that lay between the high hills and the grey sea.")
              .collect(Collectors.joining(" "));

  @ParameterizedTest
  @ValueSource(strings = {"cartesia", "elevenlabs"})
  void afterABargeInHistoryEndsWithinAWordOfWhatWasHeard(String vendor, @TempDir Path folder)
      throws Exception {
    Sdk.PYTHON.require();
    var prompts = new CopyOnWriteArrayList<Prompt>();
    try (var deepgram = new DeepgramSimulator();
        SynthesisSimulator voice =
            vendor.equals("cartesia") ? new CartesiaSimulator() : new ElevenLabsSimulator();
        Antiphon server =
            Antiphon.builder()
                .port(0)
                .setting("API_KEYS", Sdk.KEY)
                .setting("ASR_PROVIDER", "deepgram")
                .setting("ASR_BASE_URL", deepgram.baseUrl())
                .setting("ASR_API_KEY", API_KEY)
                .setting("TTS_PROVIDER", vendor)
                .setting("TTS_BASE_URL", voice.baseUrl())
                .setting("TTS_API_KEY", API_KEY)
                .agent(
                    _ ->
                        (prompt, reply) -> {
                          prompts.add(prompt);
                          boolean story = prompt.userText().endsWith("story.");
                          reply.say(story ? STORY : "Good morning to you.");
                        })
                .start()) {
      deepgram.transcripts("Please tell me a story.", "Good morning everyone.");

      Sdk.PYTHON.run(server.port(), "late-barge-in", folder);

      assertThat(List.of(deepgram, voice))
          .allSatisfy(simulator -> assertThat(simulator.violations()).isEmpty());
    }
    int heardMillis = Integer.parseInt(Files.readString(folder.resolve("heard-ms.txt")));
    List<Message> history = prompts.getLast().messages();
    String kept = ((Message.Assistant) history.get(history.size() - 2)).text();
    assertThat(STORY).startsWith(kept);
    assertThat(kept.split(" ", -1).length)
        .as("Words in \"%s\", after %d ms", kept, heardMillis)
        .isCloseTo(heardMillis / SynthesisSimulator.WORD_MILLIS, within(1));
  }
}
