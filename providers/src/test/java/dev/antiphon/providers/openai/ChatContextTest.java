package dev.antiphon.providers.openai;

import static dev.antiphon.providers.testing.OpenAiSimulator.CHAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Message.Guidance;
import dev.antiphon.agent.Message.User;
import dev.antiphon.agent.Prompt;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.providers.testing.OpenAiVendor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Prompts that a model's context cannot hold.
class ChatContextTest {
  private final OpenAiSimulator server =
      new OpenAiSimulator().requireKey("k").withContext(8_000).onChat((_, out) -> out.say("Yes."));
  private final OpenAiChat chat =
      new OpenAiChat(
          OpenAiEndpoint.of(server.baseUrl(), "m")
              .withApiKey("k")
              .withTimeout(Duration.ofMinutes(1)));

  @AfterEach
  void stop() {
    server.close();
  }

  private static Prompt conversation(int turns) {
    var messages = new ArrayList<Message>(List.of(new Guidance("Speak French.")));
    for (int i = 0; i < turns; i++) {
      messages.add(new User("Question " + i));
      messages.add(new Message.Assistant("x".repeat(300), false));
    }
    messages.add(new User("And now?"));
    return Prompt.of(messages);
  }

  private OpenAiSimulator.Request answered(OpenAiChat agent, Prompt prompt)
      throws InterruptedException {
    var reply = new RecordedReply();
    agent.respond(prompt, reply);
    assertThat(reply.text()).isEqualTo("Yes.");
    return server.requests(CHAT).getLast();
  }

  @ParameterizedTest
  @EnumSource
  void trimsTriesAgainAndRemembersTheSize(OpenAiVendor vendor) throws InterruptedException {
    server.as(vendor);
    assertThat(String.join("\n", answered(chat, conversation(100)).messages()))
        .contains("Speak French.", "Question 95")
        .doesNotContain("Question 50", "The call has begun")
        .endsWith("And now?");
    int refusals = server.violations().size();
    answered(chat.withHeaders(Map.of("X-Call", "another")), conversation(101));
    assertThat(server.violations()).hasSize(refusals);
  }

  @Test
  void aRefusalInsideTheStreamCountsToo() throws InterruptedException {
    server
        .withContext(Integer.MAX_VALUE)
        .onChat(
            (request, out) -> {
              out.say("");
              if (request.messages().size() > 10) {
                throw new OpenAiSimulator.Refusal(400, "400", "prompt is too long");
              }
              out.say("Yes.");
            });
    answered(chat, conversation(10));
  }

  @Test
  void aReplyThatHasBegunIsNotRepeated() {
    server.onChat(
        (_, out) -> {
          out.say("So");
          throw new OpenAiSimulator.Refusal(400, "400", "context length exceeded");
        });
    assertThatThrownBy(() -> answered(chat, conversation(10))).hasMessageContaining("context");
    assertThat(server.requests(CHAT)).hasSize(1);
  }

  @Test
  void aQuestionThatCannotFitKeepsItsStartAndItsEnd() throws InterruptedException {
    var pasted = new User("Read this: " + "😀".repeat(20_000) + " What is it?");
    assertThat(answered(chat, Prompt.of(List.of(pasted))).lastText())
        .startsWith("Read this: ")
        .contains("characters are left out")
        .endsWith("What is it?")
        .matches("\\P{Cs}*");
  }

  @Test
  void aTokenLimitThatFillsTheContextIsLowered() throws InterruptedException {
    OpenAiSimulator.Request sent = answered(chat, conversation(3).withMaxOutputTokens(4096));
    assertThat(sent.messages()).contains("user: Question 0");
    assertThat(sent.body().path("max_tokens").asInt()).isBetween(256, 2000);
  }

  @Test
  void aTokenLimitOverTheModelsOwnCostsOtherCallsNothing() throws InterruptedException {
    server
        .withContext(Integer.MAX_VALUE)
        .onChat(
            (request, out) -> {
              if (request.body().path("max_tokens").asInt() > 1024) {
                throw new OpenAiSimulator.Refusal(
                    400,
                    "400",
                    "`max_tokens` must be less than or equal to `1024`, the maximum value for"
                        + " `max_tokens` is less than the `context_window` for this model");
              }
              out.say("Yes.");
            });
    answered(chat, conversation(1).withMaxOutputTokens(4096));
    assertThat(answered(chat, conversation(100)).messages()).contains("user: Question 0");
  }

  @Test
  void instructionsThatCannotFitFailAndCostOtherCallsNothing() throws InterruptedException {
    assertThatThrownBy(() -> answered(chat, conversation(2).withInstructions("x".repeat(9_000))))
        .hasMessageContaining("maximum context length");
    assertThat(server.violations()).hasSizeLessThan(4);
    assertThat(answered(chat, conversation(20)).messages()).contains("user: Question 0");
  }
}
