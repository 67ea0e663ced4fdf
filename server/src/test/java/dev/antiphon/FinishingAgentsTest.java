package dev.antiphon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.agent.Tool;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.ScriptedSpeech;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FinishingAgentsTest {
  private static Antiphon.Builder builder() {
    return Antiphon.builder()
        .port(0)
        .recognizer(ScriptedSpeech.hearing())
        .synthesizer(ScriptedSpeech.beeps())
        .setting("JOURNAL_URL", "none");
  }

  @Test
  void aDrainWaitsForAnAgentThatIsStillClosing() throws Exception {
    var mayReturn = new CountDownLatch(1);
    var slowToClose =
        new Agent() {
          @Override
          public void respond(Prompt prompt, Reply reply) {}

          @Override
          public void close() {
            try {
              mayReturn.await();
            } catch (InterruptedException e) {
              throw new AssertionError(e);
            }
          }
        };
    try (var server = builder().agent(_ -> slowToClose).start()) {
      try (var client = RealtimeTestClient.connect(server.port())) {
        client.roundTrip();
      }

      Thread drain = Thread.startVirtualThread(server::drain);

      try {
        assertThat(drain.join(Duration.ofSeconds(2))).isFalse();
      } finally {
        mayReturn.countDown();
      }
      assertThat(drain.join(Duration.ofMinutes(1))).isTrue();
    }
  }

  @Test
  void aCallThatDropsDuringAToolResumesWithNothingLost(@TempDir Path folder) throws Exception {
    var running = new CountDownLatch(1);
    var mayReturn = new CountDownLatch(1);
    Agent booker = (_, reply) -> reply.callTool(new Message.ToolCall("1", "book", "{}"));
    Tool book =
        Tool.of(
            "book",
            "Books.",
            _ -> {
              running.countDown();
              mayReturn.await();
              return "Booked";
            });
    try (var server =
        builder()
            .setting("JOURNAL_URL", "jdbc:sqlite:" + folder.resolve("calls.db"))
            .agent(_ -> booker.withTools(book))
            .start()) {
      String token;
      try (var client = RealtimeTestClient.connectWithExtras(server.port())) {
        token = client.resumeToken();
        client.send("response.create");
        running.await();
      }

      try (var resumed = RealtimeTestClient.resume(server.port(), token)) {
        resumed.roundTrip();
        assertThat(resumed.events().stream().map(event -> event.findValue("lost_records")))
            .filteredOn(Objects::nonNull)
            .singleElement()
            .hasToString("0");
      } finally {
        mayReturn.countDown();
      }
    }
  }

  @Test
  void aModelThatAlwaysHangsUpIsAskedTwice() throws Exception {
    try (var model = new OpenAiSimulator()) {
      model.onChat((_, chat) -> chat.callTool("hang_up", "{}"));
      try (var server =
              builder()
                  .setting("LLM_BASE_URL", model.baseUrl().toString())
                  .setting("LLM_MODEL", "llm-1")
                  .setting("LLM_CALL_CONTROL", "true")
                  .start();
          var client = RealtimeTestClient.connect(server.port())) {
        client.type("Goodbye.");
        client.send("response.create");

        assertThat(client.awaitResponse().path("status").asText()).isEqualTo("completed");
        assertThat(client.awaitClose()).isEqualTo(1000);
        assertThat(model.requests(OpenAiSimulator.CHAT)).hasSize(2);
      }
    }
  }
}
