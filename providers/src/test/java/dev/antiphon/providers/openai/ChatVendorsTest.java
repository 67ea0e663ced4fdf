package dev.antiphon.providers.openai;

import static dev.antiphon.providers.testing.OpenAiSimulator.CHAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Message.ToolCall;
import dev.antiphon.agent.Message.ToolResult;
import dev.antiphon.agent.Message.User;
import dev.antiphon.agent.Prompt;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.providers.testing.OpenAiVendor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// One conversation with tools, under each vendor's rules.
class ChatVendorsTest {
  private final OpenAiSimulator server =
      new OpenAiSimulator()
          .requireKey("sk-test")
          .onChat(
              (request, out) -> {
                if (request.lastRole().equals("user")) {
                  out.callTool("time", "{}").callTool("book", "{\"n\":6}");
                } else {
                  out.say("It is ", "not ", "ready.");
                }
              });
  private final OpenAiChat chat = chatWith(server, "sk-test");
  private final List<Message> history = new ArrayList<>();

  @AfterEach
  void stop() {
    server.close();
  }

  private static OpenAiChat chatWith(OpenAiSimulator server, String key) {
    return new OpenAiChat(
        OpenAiEndpoint.of(server.baseUrl(), "m")
            .withApiKey(key)
            .withTimeout(Duration.ofMinutes(1)));
  }

  private RecordedReply respond(OpenAiChat agent) throws InterruptedException {
    var reply = new RecordedReply();
    agent.respond(Prompt.of(history).withInstructions("Be kind.").withMaxOutputTokens(50), reply);
    return reply;
  }

  private void askAndRunTools() throws InterruptedException {
    history.add(new User("Is it ready?"));
    for (ToolCall call : respond(chat).calls) {
      history.addAll(List.of(call, new ToolResult(call.id(), "no")));
    }
  }

  private String turn() throws InterruptedException {
    askAndRunTools();
    String answer = respond(chat).text();
    history.add(new Message.Assistant(answer, false));
    return answer;
  }

  private JsonNode lastBody() {
    return server.requests(CHAT).getLast().body();
  }

  @ParameterizedTest
  @EnumSource
  void answersAfterToolsAndIsNotRefusedTwice(OpenAiVendor vendor) throws InterruptedException {
    server.as(vendor);
    assertThat(turn()).isEqualTo("It is not ready.");
    List<String> refusals = server.violations();
    assertThat(turn()).isEqualTo("It is not ready.");
    assertThat(server.violations()).isEqualTo(refusals).doesNotHaveDuplicates();
    String limit = vendor == OpenAiVendor.OPENAI ? "max_completion_tokens" : "max_tokens";
    assertThat(lastBody().path(limit).asInt()).isEqualTo(50);
    assertThat(lastBody().at("/messages/0/content").asText()).startsWith("Be kind.");
  }

  @ParameterizedTest
  @EnumSource(names = {"OPENAI", "GEMINI", "DEEPSEEK", "MISTRAL"})
  void takesToolCallsThatItDidNotMake(OpenAiVendor vendor) throws InterruptedException {
    server.as(vendor);
    String id = "restored_" + "x".repeat(40);
    history.addAll(List.of(new User("Hi"), new ToolCall(id, "f", "{}"), new ToolResult(id, "ok")));
    assertThat(respond(chat).text()).isEqualTo("It is not ready.");
  }

  @Test
  void geminiGetsItsSignatureBackWithTheCallsThatCameTogether() throws InterruptedException {
    server.as(OpenAiVendor.GEMINI);
    turn();
    JsonNode calls = lastBody().at("/messages/2/tool_calls");
    assertThat(calls).hasSize(2);
    assertThat(calls.findValuesAsText("thought_signature"))
        .containsExactly("signature-of-" + calls.at("/0/id").asText());
    assertThat(server.violations()).isEmpty();
  }

  @Test
  void deepSeekGetsItsReasoningBackInLaterTurnsToo() throws InterruptedException {
    server.as(OpenAiVendor.DEEPSEEK);
    turn();
    turn();
    JsonNode message = lastBody().at("/messages/2");
    assertThat(message.path("reasoning_content").asText())
        .isEqualTo("I need " + message.at("/tool_calls/0/id").asText());
    assertThat(server.violations()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"GEMINI", "DEEPSEEK"})
  void neitherGoesToAnotherServerOrCall(OpenAiVendor vendor) throws InterruptedException {
    server.as(vendor);
    turn();
    String id = lastBody().at("/messages/2/tool_calls/0/id").asText();
    assertThat(history.toString()).doesNotContain("signature-of", "I need");
    try (var other = new OpenAiSimulator()) {
      respond(chatWith(other, ""));
      assertThat(other.violations()).isEmpty();
    }

    history.clear();
    history.addAll(
        List.of(
            new User("Is it ready?"), new ToolCall(id, "time", "{}"), new ToolResult(id, "no")));
    respond(chat);
    assertThat(lastBody().toString()).doesNotContain("signature-of", "I need");
  }

  @Test
  void aServerThatRefusesItsOwnReasoningDoesNotGetIt() throws InterruptedException {
    server.as(OpenAiVendor.DEEPSEEK);
    askAndRunTools();
    server.as(OpenAiVendor.GROQ);
    assertThat(respond(chat).text()).isEqualTo("It is not ready.");
  }

  @Test
  void aWrongKeyIsReportedAsWrongAndTeachesNothing() throws InterruptedException {
    server.as(OpenAiVendor.AZURE);
    assertThatThrownBy(() -> respond(chatWith(server, "sk-wrong")))
        .hasMessageContaining("invalid subscription key");

    server.as(OpenAiVendor.GENERIC).requireKey("sk-other");
    assertThatThrownBy(() -> respond(chat)).hasMessageContaining("HTTP 401");
    server.requireKey("sk-test");
    respond(chat);
    assertThat(server.requests(CHAT).getLast().headers().containsKey("api-key")).isFalse();
  }
}
