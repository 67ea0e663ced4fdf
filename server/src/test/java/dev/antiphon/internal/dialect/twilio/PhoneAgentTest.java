package dev.antiphon.internal.dialect.twilio;

import static dev.antiphon.testing.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.Antiphon;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.ScriptedSpeech;
import dev.antiphon.testing.SimulatedTwilio;
import org.junit.jupiter.api.Test;

class PhoneAgentTest {

  @Test
  void aJavaAgentChoosesForItsCallAndTheModelBehindItKnowsTheCallerAndHangsUp() throws Exception {
    try (var services = new OpenAiSimulator();
        var server = start(services.baseUrl());
        var call = SimulatedTwilio.unsigned(server.port()).call()) {
      services.onChat(
          (request, chat) -> {
            if (request.lastRole().equals("tool")) {
              chat.say("Goodbye.");
            } else {
              chat.callTool("hang_up", "{}");
            }
          });
      until("the greeting plays", () -> call.heardMillis() > 0);
      call.press("9#");
      assertThat(call.awaitClose().reason()).isEqualTo("The agent hung up");

      OpenAiSimulator.Request asked = services.requests(OpenAiSimulator.CHAT).getFirst();
      assertThat(asked.messages().getFirst()).contains("You take orders for a bookshop.");
      assertThat(asked.lastText()).isEqualTo("Keys pressed: 9#");
      assertThat(asked.headers().getFirst("Antiphon-Call-Metadata"))
          .contains("antiphon.dialect=twilio", "antiphon.from=%2B14155550100");
      assertThat(services.requests(OpenAiSimulator.SPEECH))
          .map(
              spoken ->
                  spoken.body().get("voice").asText() + ": " + spoken.body().get("input").asText())
          .containsSubsequence("nova: Bookshop.", "nova: Goodbye.")
          .allMatch(spoken -> spoken.startsWith("nova: "));
    }
  }

  private static Antiphon start(String baseUrl) {
    Antiphon.Builder builder = Antiphon.builder().port(0).recognizer(ScriptedSpeech.hearing());
    for (String stage : new String[] {"LLM", "TTS"}) {
      builder
          .setting(stage + "_BASE_URL", baseUrl)
          .setting(stage + "_MODEL", "simulated")
          .setting(stage + "_TIMEOUT_MS", "60000");
    }
    return builder
        .setting("LLM_CALL_CONTROL", "true")
        .setting("INSTRUCTIONS", "Be brief.")
        .setting("GREETING", "Hello.")
        .agent(
            call -> {
              if (SimulatedTwilio.TO.equals(call.metadata().get("antiphon.to"))) {
                call.setInstructions("You take orders for a bookshop.");
                call.setVoice("nova");
                call.setGreeting("Bookshop.");
              }
              return call.model();
            })
        .start();
  }
}
