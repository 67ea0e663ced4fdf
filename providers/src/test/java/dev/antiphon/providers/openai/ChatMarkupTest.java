package dev.antiphon.providers.openai;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Tool;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// What a server without the right parser leaves in the content.
class ChatMarkupTest {
  private static final Prompt PROMPT =
      Prompt.of(List.of(new Message.User("Hi")))
          .withTools(List.of(new Tool.Spec("lookup", "", "{}")), Prompt.ToolChoice.Mode.AUTO);

  private final Logger logger =
      Logger.getLogger("dev.antiphon.providers.openai.ChatResponseReader");
  private final List<String> log = new CopyOnWriteArrayList<>();
  private final OpenAiSimulator server = new OpenAiSimulator();
  private OpenAiChat chat = chatWith("m");

  private OpenAiChat chatWith(String model) {
    return new OpenAiChat(
        OpenAiEndpoint.of(server.baseUrl(), model).withTimeout(Duration.ofMinutes(1)));
  }

  private List<String> pieces(String... deltas) throws InterruptedException {
    server.onChat((_, out) -> out.say(deltas));
    var reply = new RecordedReply();
    chat.respond(PROMPT, reply);
    return reply.pieces;
  }

  @BeforeEach
  void captureTheLog() {
    logger.setFilter(entry -> !log.add(entry.getMessage()));
  }

  @AfterEach
  void stop() {
    logger.setFilter(null);
    server.close();
  }

  private String said(String... deltas) throws InterruptedException {
    return String.join("", pieces(deltas)).strip().replaceAll("\\s+", " ");
  }

  private void assertSays(String content, String expected) throws InterruptedException {
    assertThat(said(content)).isEqualTo(expected);
    assertThat(said(content.split(""))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<function=lookup>{\"id\":4}</function>",
        "<tool_call>\n{\"name\":\"lookup\",\"arguments\":{\"id\":4}}\n</tool_call>",
        "<tool_call><function=lookup><parameter=id>4</parameter></function></tool_call>",
        "<function_calls><invoke name=\"lookup\">4</invoke></function_calls>",
        "<minimax:tool_call>4</minimax:tool_call>",
        "<｜DSML｜function_calls><｜DSML｜invoke name=\"lookup\">4</｜DSML｜function_calls>",
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>lookup<｜tool▁sep｜>{}<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
        "<|python_tag|>lookup.call(id=4)<|eom_id|>",
        "<|tool_call>call:lookup{id:4}<tool_call|>",
        "<|channel|>commentary to=functions.lookup <|constrain|>json<|message|>{}<|call|>",
        "[TOOL_CALLS]lookup[ARGS]{\"id\":4}",
        "[TOOL_CALLS] [{\"name\":\"lookup\",\"arguments\":{\"id\":4}}]",
        "{\"name\": \"lookup\", \"parameters\": {\"id\": \"}\\\"\"}}",
        "{\"type\":\"function\",\"function\":{\"name\":\"other\",\"arguments\":{}}}",
        "```json\n{\"name\":\"lookup\",\"arguments\":{}}\n```",
        "```tool_code\nlookup(id=4)\n```",
        "{\"name\":\"invented\",\"parameters\":{}}",
        "[lookup(id=4)]",
        "lookup(\"4\")",
        "lookup\n{\"id\":4}",
        "print(default_api.lookup(id=4))",
        "functools[{\"name\":\"lookup\",\"arguments\":{}}]",
        "{'name': 'lookup', 'arguments': {'id': 4}}",
        "{\"id\":\"call_1\",\"type\":\"function\",\"function\":{\"name\":\"lookup\"}}",
        "<tools>{\"name\":\"lookup\",\"arguments\":{}}</tools>",
        "<|tool_call|>[{}]<|/tool_call|>",
        "<lookup id=\"4\"/>",
        "<lookup>4</lookup>",
        "functions.lookup({\"id\":4})",
        "<lookup>{\"id\":4}</lookup>"
      })
  void aToolCallInTextIsLoggedAndNotSpoken(String call) throws InterruptedException {
    assertSays("One moment. " + call + " Thanks.", "One moment. Thanks.");
    assertThat(log).hasSize(2).allMatch(line -> line.contains("tool parser"));
    assertThat(log.toString()).doesNotContain("lookup", "moment");
  }

  @ParameterizedTest
  @ValueSource(strings = {"<function=lookup>{\"id\":4}</function>", "<tool_call>{", "lookup(id=4)"})
  void aReplyThatIsOnlySuchACallFails(String call) {
    assertThat(assertThrows(StreamException.class, () -> said(call)).failure().code())
        .isEqualTo("tool_call_in_text");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<thinking>Hm, <b>no</b>.</thinking>Yes.",
        "<Thought>Hm</Thought>Yes.",
        "<seed:think>Hm</seed:think>Yes.",
        "[THINK]Hm[/THINK]Yes.",
        "◁think▷Hm◁/think▷Yes.",
        "<think>I could write <tool_call></think><answer>Yes.</answer>",
        "<|channel>thought\nHm<channel|>Yes.",
        "<|channel|>analysis<|message|>Hm<|end|><|start|>assistant<|channel|>final<|message|>Yes.",
        "<|START_THINKING|>Hm<|END_THINKING|><|START_RESPONSE|>Yes.<|END_RESPONSE|>",
        "<|start_header_id|>assistant<|end_header_id|>\n\nYes.<|eot_id|>",
        "<|im_start|>assistant\nYes.<|im_end|>\n<|im_start|>user\nThanks",
        "<tool_response>4</tool_response>Yes.",
        "Yes.<end_of_turn></s><｜end▁of▁sentence｜>",
        "<think>Hm</think>Yes.</think>",
        "Yes.<unk><im_end>",
        "[System: The call has begun.] Yes.",
        "Yes.<|im_e"
      })
  void reasoningAndMarksAreNotSpoken(String content) throws InterruptedException {
    assertSays(content, "Yes.");
    assertThat(log).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1 < 2, a <b> c, x <| y and <3",
        "Write to <ann@example.org> [see note] or {this}",
        "{\"name\":\"Ann\",\"age\":4}",
        "Use `ls` or ```sh ls```",
        "lookup is what I did, a lookup (twice)",
        "I [think] so, on the 5th [inst]. Bye.",
        "<thought of the day> Be kind.",
        "Put <lookup> or <lookup code> there. Bye.",
        "The function is <functional>, I think"
      })
  void otherTextIsKept(String content) throws InterruptedException {
    assertSays(content, content);
  }

  @Test
  void aTemplateThatOpensTheReasoningItselfIsRemembered() throws InterruptedException {
    assertThat(said("Hm.</think>Yes.")).isEqualTo("Yes.");
    assertThat(said("\n</think>", "Maybe.")).isEqualTo("Maybe.");
    assertThat(said("Let me see. ", "Hm.", "</th", "ink>", "No.")).isEqualTo("No.");
    assertThat(said("No reasoning ", "this time.")).isEqualTo("No reasoning this time.");
    assertThat(pieces("Streamed ", "again.")).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Okay, the user wants lookup(id=4).",
        "The user said hi.",
        "\nOkay, let's see. The user is asking.",
        "Thinking Process:\n1. Greet.",
        "嗯，用户在问好。"
      })
  void aFirstReplyThatOpensAsReasoningDoesIsHeldBack(String reasoning) throws InterruptedException {
    assertThat(said((reasoning + "</think>Yes.").split(""))).isEqualTo("Yes.");
    assertThat(log).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"deepseek-ai/DeepSeek-R1-0528", "qwq:32b", "Qwen3-4B-Thinking-2507"})
  void theFirstReplyOfAModelNamedForReasoningIsHeldBack(String model) throws InterruptedException {
    chat = chatWith(model);
    assertThat(pieces("A greeting. ", "</think>", "Yes, ", "hi.")).containsExactly("Yes, ", "hi.");
  }

  @Test
  void aReplyThatWasHeldBackInErrorIsSaidWhole() throws InterruptedException {
    assertThat(said("The user ", "is Ann.")).isEqualTo("The user is Ann.");
    assertThat(pieces("The user ", "is Ann.")).hasSize(2);
  }

  @Test
  void reasoningThatIsMarkedEndsTheHoldingBack() throws InterruptedException {
    chat = chatWith("qwq");
    assertThat(pieces("<think>Hm</think>", "Yes, ", "hi.")).hasSize(2);

    chat = chatWith("qwq");
    server.onRaw(
        OpenAiSimulator.CHAT,
        (_, out) ->
            out.begin(200, "text/event-stream")
                .trickle(
                    """
                    data: {"choices":[{"delta":{"reasoning_content":"Hm"}}]}
                    data: {"choices":[{"delta":{"content":"Yes, "}}]}
                    data: {"choices":[{"delta":{"content":"hi."},"finish_reason":"length"}]}
                    """
                        .getBytes(UTF_8)));
    assertThat(pieces()).containsExactly("Yes, ", "hi.");
  }

  @Test
  void aReplyThatFailsTeachesTheTemplateAndOneWithoutWordsDoesNot() throws InterruptedException {
    server.onChat(
        (_, out) -> {
          out.say("Hm.", "</think>", "Ye");
          throw new OpenAiSimulator.Refusal(500, "500", "out of memory");
        });
    assertThrows(StreamException.class, () -> chat.respond(PROMPT, new RecordedReply()));
    assertThat(said("Hm.", "</think>", "Yes.")).isEqualTo("Yes.");

    server.onChat((_, out) -> out.callTool("lookup", "{}"));
    chat.respond(PROMPT, new RecordedReply());
    assertThat(said("Hm.", "</think>", "No.")).isEqualTo("No.");
  }

  @Test
  void aReplyThatIsAllReasoningIsLoggedAndFails() {
    assertThat(assertThrows(StreamException.class, () -> said("<think>The answer is yes.")))
        .hasMessageContaining("empty answer");
    assertThat(log).singleElement().asString().contains("reasoning");
  }
}
