package dev.antiphon.providers.openai;

import static dev.antiphon.providers.testing.OpenAiSimulator.CHAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Message.Assistant;
import dev.antiphon.agent.Message.Guidance;
import dev.antiphon.agent.Message.ToolCall;
import dev.antiphon.agent.Message.ToolResult;
import dev.antiphon.agent.Message.User;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Prompt.ToolChoice;
import dev.antiphon.agent.Tool;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/// What is asked, and how a well-behaved answer is read.
class OpenAiChatTest {
  private static final Prompt HI = Prompt.of(List.of(new User("Hi")));
  private static final List<Tool.Spec> TOOLS =
      List.of(
          new Tool.Spec("time", "Tells the time", "{\"type\":\"object\"}"),
          new Tool.Spec("book", "Books a table", "{\"type\":\"object\"}"));

  private final OpenAiSimulator server = new OpenAiSimulator().requireKey("sk-test");
  private final OpenAiChat chat =
      new OpenAiChat(
          OpenAiEndpoint.of(server.baseUrl() + "/", "m")
              .withApiKey("sk-test\n")
              .withTimeout(Duration.ofMinutes(1)));
  private final RecordedReply reply = new RecordedReply();

  @AfterEach
  void stop() {
    server.close();
  }

  private OpenAiSimulator.Request sent(OpenAiChat agent, Prompt prompt)
      throws InterruptedException {
    agent.respond(prompt, new RecordedReply());
    return server.requests(CHAT).getLast();
  }

  private List<String> history(Message... messages) throws InterruptedException {
    return sent(chat, Prompt.of(List.of(messages))).messages();
  }

  @Test
  void saysEachPieceAsItArrives() throws InterruptedException {
    server.onChat(
        (_, out) -> {
          out.say("\n", " Hello");
          reply.said.acquire();
          out.say(" ", "there.");
        });
    chat.respond(HI, reply);
    assertThat(reply.pieces).containsExactly("Hello", " ", "there.");
    assertThat(reply.tokens).containsExactly(1, 4);
    assertThat(reply.incomplete).isFalse();
  }

  @Test
  void passesToolCallsOnAfterThePreamble() throws InterruptedException {
    server.onChat((_, out) -> out.say("Wait.").callTool("time", "").callTool("book", "{\"n\":6}"));
    chat.respond(HI.withTools(TOOLS, ToolChoice.Mode.AUTO), reply);
    assertThat(reply.text()).isEqualTo("Wait.");
    assertThat(reply.calls)
        .map(c -> c.name() + c.arguments())
        .containsExactly("time{}", "book{\"n\":6}");
  }

  @Test
  void aReplyCutByTheLimitIsIncompleteAndCallsNothing() throws InterruptedException {
    server.onChat((_, out) -> out.say("So").callTool("book", "{\"n\":").finishWith("length"));
    chat.respond(HI.withMaxOutputTokens(5), reply);
    assertThat(reply.incomplete).isTrue();
    assertThat(reply.calls).isEmpty();
    assertThat(server.requests(CHAT).getFirst().body().path("max_tokens").asInt()).isEqualTo(5);
  }

  @Test
  void offersOnlyTheToolsThatMayBeCalled() throws InterruptedException {
    var offers = new ArrayList<String>();
    for (ToolChoice choice :
        List.of(
            ToolChoice.Mode.AUTO,
            ToolChoice.Mode.NONE,
            ToolChoice.Mode.REQUIRED,
            new ToolChoice.Named("book"))) {
      JsonNode body = sent(chat, HI.withTools(TOOLS, choice)).body();
      offers.add(body.path("tools").findValuesAsText("name") + "" + body.path("tool_choice"));
    }
    assertThat(offers)
        .containsExactly("[time, book]", "[]", "[time, book]\"required\"", "[book]\"required\"");
  }

  @Test
  void joinsNeighboursAndMarksAnInterruption() throws InterruptedException {
    assertThat(
            history(
                new User("Book"),
                new User("for six"),
                new Assistant("Sure. ", true),
                new Assistant("One moment.", false),
                new ToolCall("1", "book", "{\"n\":6}"),
                new ToolResult("1", "ok"),
                new ToolCall("2", "time", "{broken"),
                new ToolResult("2", "noon")))
        .containsExactly(
            "user: Book\nfor six",
            "assistant: Sure.…\nOne moment. book({\"n\":6})",
            "tool: ok",
            "assistant: time({})",
            "tool: noon");
  }

  @Test
  void keepsGuidanceInPlaceWithoutASecondSystemMessage() throws InterruptedException {
    List<Message> messages =
        List.of(
            new Guidance("Be brief."),
            new User("Hi"),
            new Assistant("Hello.", false),
            new Guidance("Speak French."),
            new User("Thanks"));
    assertThat(sent(chat, Prompt.of(messages).withInstructions("Be kind.")).messages())
        .containsExactly(
            "system: Be kind.\nBe brief.",
            "user: Hi",
            "assistant: Hello.",
            "user: [System: Speak French.]\nThanks");
  }

  @Test
  void standsInForAUserWhoHasNotSpoken() throws InterruptedException {
    assertThat(history(new Assistant("Welcome.", false)))
        .containsExactly(
            "user: [System: The call has begun.]", "assistant: Welcome.", "user: [System: Go on.]");
  }

  @Test
  void anyHistorySuitsAStrictTemplate() throws InterruptedException {
    var random = new Random(1);
    for (int round = 0; round < 100; round++) {
      var messages = new ArrayList<Message>();
      for (int i = random.nextInt(7); i > 0; i--) {
        switch (random.nextInt(4)) {
          case 0 -> messages.add(new User("u"));
          case 1 -> messages.add(new Assistant("a", random.nextBoolean()));
          case 2 -> messages.add(new Guidance("g"));
          default ->
              messages.addAll(
                  List.of(new ToolCall("c" + i, "time", "{}"), new ToolResult("c" + i, "r")));
        }
      }
      chat.respond(Prompt.of(messages).withInstructions(round % 2 == 0 ? "" : "s"), reply);
    }
    assertThat(server.violations()).isEmpty();
    // Connections are reused, though the next request may come before one is back in the pool.
    assertThat(server.requests(CHAT).stream().map(OpenAiSimulator.Request::clientPort).distinct())
        .hasSizeLessThan(50);
  }

  @Test
  void addsExtraFieldsAndHeadersToACopy() throws InterruptedException {
    OpenAiChat tuned =
        chat.withExtraBody("{\"thinking\":{\"type\":\"disabled\"},\"stream_options\":null}")
            .withHeaders(Map.of("X-Call-Id", "c1"));
    OpenAiSimulator.Request request = sent(tuned, HI);
    assertThat(request.body().at("/thinking/type").asText()).isEqualTo("disabled");
    assertThat(request.body().has("stream_options")).isFalse();
    assertThat(request.headers().getFirst("X-Call-Id")).isEqualTo("c1");
    assertThat(sent(chat, HI).headers().containsKey("X-Call-Id")).isFalse();
  }

  @Test
  void refusesBadConfigurationWithoutShowingSecrets() {
    assertThatThrownBy(() -> chat.withExtraBody("{} x")).hasMessageContaining("JSON object");
    assertThatThrownBy(() -> chat.withExtraBody("{\"messages\":[]}"))
        .hasMessageContaining("messages");
    assertThatThrownBy(() -> chat.withHeaders(Map.of("X-A", "secret\r\nX-B: 1")))
        .hasMessageContaining("X-A")
        .hasMessageNotContaining("secret");
    for (String url :
        List.of("secret", "localhost:1/secret", "http://a:secret@localhost", "http:// secret")) {
      assertThatThrownBy(() -> OpenAiEndpoint.of(url, "m"))
          .hasMessageContaining("base URL")
          .hasMessageNotContaining("secret");
    }
    var endpoint = OpenAiEndpoint.of("http://localhost/v1/?token=secret", "m").withApiKey("secret");
    assertThat(endpoint).hasToString("m at http://localhost/v1");
    assertThat(endpoint.request("/x", 0).endpoint().uri())
        .hasToString("http://localhost/v1/x?token=secret");
    assertThatThrownBy(() -> endpoint.withApiKey("a secret")).hasMessageNotContaining("secret");
    assertThatThrownBy(() -> endpoint.withTimeout(Duration.ZERO)).hasMessageContaining("timeout");
  }
}
