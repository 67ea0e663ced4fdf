package dev.antiphon.sdks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.Antiphon;
import dev.antiphon.providers.testing.doubao.Answer;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// OpenAI's own SDKs hold conversations with the Doubao simulator, through a server that is set up
/// by its settings alone.
@Execution(ExecutionMode.CONCURRENT)
class DoubaoSdksTest {
  private static final String STORY = "Once there was a river. ";

  @TempDir private static Path folder;

  private final DoubaoSimulator doubao = new DoubaoSimulator().endOfSpeech(Duration.ofMillis(600));

  @AfterEach
  void stop() {
    doubao.close();
  }

  private static String answer(String heard) {
    return heard.endsWith("story.") ? STORY.repeat(40) : "Good morning to you.";
  }

  private void run(Sdk sdk, String pipeline, String scenario) throws Exception {
    sdk.require();
    Antiphon.Builder builder =
        Antiphon.builder()
            .port(0)
            .setting("API_KEYS", Sdk.KEY)
            .setting("PROFILE", "cloud")
            .setting("PIPELINE", pipeline)
            .setting("EOT_PROVIDER", "local")
            .setting("INTERRUPTION_PROVIDER", "local")
            .setting("DOUBAO_BASE_URL", doubao.baseUrl())
            .setting("DOUBAO_API_KEY", DoubaoSimulator.API_KEY);
    if (pipeline.equals("cascade")) {
      builder.agent(_ -> (prompt, reply) -> reply.say(answer(prompt.userText())));
    }
    try (Antiphon server = builder.start()) {
      sdk.run(server.port(), scenario, folder);
    }
    assertThat(doubao.violations()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"PYTHON, cascade", "PYTHON, doubao-dialogue", "NODE, doubao-duplex"})
  void aBargeIn(Sdk sdk, String pipeline) throws Exception {
    doubao
        .transcripts("Please tell me a story.", "Good morning everyone.")
        .reply(heard -> Answer.of(answer(heard), heard.endsWith("story.") ? 60_000 : 400));
    run(sdk, pipeline, "barge-in");
  }

  @Test
  void aToolCallOnDuplex() throws Exception {
    var call = new Answer.Call("get_weather", "{\"city\":\"Paris\"}");
    doubao.reply(
        _ ->
            Answer.calling(
                List.of(call),
                results ->
                    Answer.of(
                        results.getFirst().contains("sunny") ? "It is sunny." : "No idea.", 400)));
    run(Sdk.NODE, "doubao-duplex", "silent-tool-call");
  }
}
