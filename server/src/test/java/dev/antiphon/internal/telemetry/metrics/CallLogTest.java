package dev.antiphon.internal.telemetry.metrics;

import static dev.antiphon.testing.ScriptedSpeech.beeps;
import static dev.antiphon.testing.ScriptedSpeech.hearing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.Antiphon;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.RealtimeTestClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CallLogTest {

  /// The log of a call that the server's stopping ends. Its model answers once, and then refuses
  /// with the caller's words and its own key.
  private static List<String> logOfACall(boolean transcripts) {
    try (var model = new OpenAiSimulator();
        var log = new CapturedLog("dev.antiphon")) {
      Antiphon server =
          Antiphon.builder()
              .port(0)
              .recognizer(hearing())
              .synthesizer(beeps())
              .setting("JOURNAL_URL", "none")
              .setting("API_KEYS", "client-secret")
              .setting("LLM_BASE_URL", model.baseUrl())
              .setting("LLM_MODEL", "simulated")
              .setting("LLM_API_KEY", "model-secret")
              .setting("LOG_TRANSCRIPTS", String.valueOf(transcripts))
              .start();
      log.lines.clear();
      try (var call =
              RealtimeTestClient.connect(
                  server.uri(), Map.of("Authorization", "Bearer client-secret"));
          server) {
        call.type("My PIN\nis 4711");
        call.send("response.create");
        call.awaitResponse();
        model.onChat(
            (request, _) -> {
              throw new OpenAiSimulator.Refusal(
                  400, "filtered", "model-secret may not say " + request.lastText());
            });
        call.type("Rosebud");
        call.send("response.create");
        call.awaitAny(
            event -> event.at("/response/status").asText().equals("failed"), Duration.ofMinutes(1));
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
      return log.lines.stream().filter(line -> !line.startsWith("Stopping")).toList();
    }
  }

  @Test
  void eachLineHasTheCallsIdAndNoneAKeyOrWhatWasSaid() {
    List<String> lines = logOfACall(false);

    assertThat(lines).hasSize(3).allMatch(line -> line.matches("call_\\w+: .*"));
    assertThat(lines.get(0)).containsPattern("started \\(realtime, account key_\\w+\\)");
    assertThat(lines.get(1)).contains("The agent failed", "HTTP 400 (filtered): [withheld]");
    assertThat(lines.get(2)).containsPattern("ended \\(server_stopped, [\\d.]+ s\\)");
    assertThat(lines.toString()).doesNotContain("secret", "PIN", "Rosebud");
  }

  @Test
  void whatWasSaidIsLoggedOnRequestButNeverAKey() {
    assertThat(logOfACall(true).toString())
        .contains(": caller: My PIN is 4711", ": agent: You said", "may not say Rosebud")
        .doesNotContain("secret", "\n");
  }
}
