package dev.antiphon.internal.telemetry.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.Antiphon;
import dev.antiphon.agent.Agent;
import dev.antiphon.providers.internal.speech.SegmentSynthesizer;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.ScriptedSpeech;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Whatever fails while quoting the caller, the log says what failed and not what was said.
class WordsInTheLogTest {

  private static String logOfAFailedReply(UnaryOperator<Antiphon.Builder> parts) {
    try (var log = new CapturedLog("dev.antiphon")) {
      try (var server = parts.apply(ScriptedSpeech.server()).start();
          var call = RealtimeTestClient.connect(server.port())) {
        call.type("Rosebud");
        call.send("response.create");
        assertThat(call.awaitResponse().get("status").asText()).isEqualTo("failed");
      }
      return log.lines.toString();
    }
  }

  @ParameterizedTest
  @CsvSource({"401, no", "403, moderation", "404, no", "429, too_long", "400, Rosebud is banned"})
  void aProvidersError(int status, String code) {
    try (var model = new OpenAiSimulator()) {
      model.onChat(
          (request, _) -> {
            throw new OpenAiSimulator.Refusal(status, code, "Flagged " + request.lastText());
          });
      assertThat(
              logOfAFailedReply(
                  server ->
                      server
                          .setting("LLM_BASE_URL", model.baseUrl())
                          .setting("LLM_MODEL", "simulated")))
          .contains("HTTP " + status)
          .doesNotContain("Rosebud");
    }
  }

  @Test
  void anAgentsExceptionUnlessTranscriptsAreLogged() {
    Agent agent = (prompt, reply) -> reply.say("Order " + Integer.parseInt(prompt.userText()));
    assertThat(logOfAFailedReply(server -> server.agent(_ -> agent)))
        .contains("NumberFormatException")
        .doesNotContain("Rosebud");
    assertThat(
            logOfAFailedReply(
                server -> server.agent(_ -> agent).setting("LOG_TRANSCRIPTS", "true")))
        .contains("For input string: \"Rosebud\"");
  }

  @Test
  void aSynthesisersException() {
    var synthesizer = new SegmentSynthesizer((text, _, _) -> Integer.parseInt(text), 500);
    assertThat(
            logOfAFailedReply(
                server ->
                    server
                        .agent(_ -> (prompt, reply) -> reply.say(prompt.userText()))
                        .synthesizer(synthesizer)))
        .contains("NumberFormatException")
        .doesNotContain("Rosebud");
  }
}
