package dev.antiphon.providers.openai;

import static dev.antiphon.providers.testing.OpenAiSimulator.CHAT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The ways that servers differ, and fail. JSON here is written with `'` for `"`.
class ChatQuirksTest {
  private static final Prompt HI = Prompt.of(List.of(new Message.User("Hi")));
  private static final String SSE = "text/event-stream";
  private static final String DONE = "data: [DONE]\n\n";
  private static final String STOP = "data: {'choices':[{'delta':{},'finish_reason':'stop'}]}\n\n";

  private final OpenAiSimulator server = new OpenAiSimulator();
  private final OpenAiEndpoint endpoint =
      OpenAiEndpoint.of(server.baseUrl(), "m")
          .withApiKey("sk-secret")
          .withTimeout(Duration.ofMinutes(1));
  private final OpenAiChat chat = new OpenAiChat(endpoint);
  private final RecordedReply reply = new RecordedReply();

  @AfterEach
  void stop() {
    server.close();
  }

  private static String delta(String fields) {
    return "data: {'choices':[{'delta':{" + fields + "}}]}\n\n";
  }

  private static String words(String text) {
    return delta("'content':'" + text + "'");
  }

  private static String call(String head, String function) {
    return delta("'tool_calls':[{" + head + "'function':{" + function + "}}]");
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }

  private void answer(int status, String type, String body) {
    server.onRaw(CHAT, (_, out) -> out.begin(status, type).write(json(body)));
  }

  private Chunk.Failure failure(OpenAiChat agent) {
    return assertThrows(StreamException.class, () -> agent.respond(HI, reply)).failure();
  }

  static Stream<Arguments> quirks() {
    return Stream.of(
        arguments(
            "Ollama: whole calls, all at index 0",
            call("'index':0,'id':'a',", "'name':'f','arguments':'{}'")
                + call("'index':0,'id':'b',", "'name':'g','arguments':'{ }'")
                + DONE,
            "f{} g{ }"),
        arguments(
            "old Ollama: no index",
            call("'id':'a',", "'name':'f','arguments':'{}'")
                + call("'id':'b',", "'name':'g'")
                + DONE,
            "f{} g{}"),
        arguments(
            "neither index nor id, and arguments as an object",
            call("", "'name':'f','arguments':{'n':1}") + call("", "'name':'f'") + DONE,
            "f{'n':1} f{}"),
        arguments(
            "vLLM: no id, no first arguments, interleaved",
            call("'index':0,", "'name':'f'")
                + call("'index':1,", "'name':'g','arguments':'{'")
                + call("'index':0,", "'arguments':'{ }'")
                + call("'index':1,", "'arguments':'}'")
                + DONE,
            "f{ } g{}"),
        arguments(
            "DashScope: empty and repeated ids, null arguments",
            call("'index':0,'id':'a',", "'name':'f','arguments':'{'")
                + call("'index':0,'id':'',", "'name':null,'arguments':' '")
                + call("'index':0,'id':'a',", "'name':'f','arguments':'}'")
                + call("'index':0,'id':'',", "'arguments':null")
                + DONE,
            "f{ }"),
        arguments(
            "reasoning fields",
            delta("'content':null,'reasoning':'hm'")
                + delta("'reasoning_content':'hm'")
                + words("Yes")
                + DONE,
            "Yes"),
        arguments(
            "think tags, cut",
            words("<th")
                + words("ink>a < b</")
                + words("think")
                + words(">\\n\\n1 <")
                + words(" 2 <")
                + DONE,
            "1 < 2 <"),
        arguments("an unclosed think tag", words("Hi<think>hm</thi") + DONE, "Hi"),
        arguments(
            "Ark: more fields; CRLF, comments and no space",
            ": ping\r\n\r\nevent: x\r\ndata:{'error':null,'choices':[{'moderation_hit_type':'','delta':"
                + "{'content':'好的'}}]}\r\n\r\ndata:[DONE]",
            "好的"),
        arguments(
            "Mistral: content in parts",
            delta("'content':[{'type':'thinking','thinking':[{'type':'text','text':'hm'}]}]")
                + words("It is ")
                + delta("'content':[{'type':'text','text':'not '},{'type':'reference'}]")
                + words("ready.")
                + DONE,
            "It is not ready."),
        arguments("a refusal", delta("'content':null,'refusal':'I cannot.'") + DONE, "I cannot."),
        arguments(
            "a refusal as a part",
            delta("'content':[{'type':'refusal','refusal':'No.'}]") + DONE,
            "No."),
        arguments("a byte order mark", "\uFEFF" + words("Not ") + words("so") + DONE, "Not so"),
        arguments(
            "a whole message in a stream",
            "data: {'choices':[{'message':{'content':'Hi'}}]}\n\n" + DONE,
            "Hi"),
        arguments(
            "a second choice",
            words("Yes") + "data: {'choices':[{'index':1,'delta':{'content':'No'}}]}\n\n" + DONE,
            "Yes"),
        arguments(
            "the older function_call",
            delta("'function_call':{'name':'f','arguments':'{'}")
                + delta("'function_call':{'arguments':'}'}")
                + DONE,
            "f{}"),
        arguments(
            "a name in pieces",
            call("'index':0,'id':'a',", "'name':'get_'")
                + call("'index':0,", "'name':'time','arguments':'{}'")
                + DONE,
            "get_time{}"),
        arguments(
            "whole calls that share an index and an id",
            call("'index':0,'id':'call_0',", "'name':'f','arguments':'{}'")
                + call("'index':0,'id':'call_0',", "'name':'f','arguments':'{ }'")
                + call("'index':0,'id':'call_0',", "'name':'g'")
                + DONE,
            "f{} f{ } g{}"),
        arguments("a finish with no DONE", words("Hi") + STOP, "Hi"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("quirks")
  void readsEachServersStreamByteByByte(String quirk, String stream, String expected)
      throws InterruptedException {
    server.onRaw(CHAT, (_, out) -> out.begin(200, SSE).trickle(json(stream).getBytes(UTF_8)));
    chat.respond(HI, reply);
    String calls =
        reply.calls.stream().map(c -> c.name() + c.arguments()).collect(Collectors.joining(" "));
    assertThat(reply.text() + calls).isEqualTo(json(expected));
    assertThat(reply.calls).map(Message.ToolCall::id).doesNotHaveDuplicates().doesNotContain("");
  }

  @Test
  void replacesACallIdThatTheConversationHasUsed() throws InterruptedException {
    answer(200, SSE, call("'id':'a',", "'name':'f'") + call("'id':'b',", "'name':'f'") + DONE);
    chat.respond(
        Prompt.of(List.of(new Message.ToolCall("a", "f", "{}"), new Message.ToolResult("a", "ok"))),
        reply);
    assertThat(reply.calls).map(Message.ToolCall::id).doesNotContain("a").endsWith("b").hasSize(2);
  }

  @Test
  void aFullContextLeavesTheReplyIncomplete() throws InterruptedException {
    answer(200, SSE, words("So") + STOP.replace("stop", "model_length"));
    chat.respond(HI, reply);
    assertThat(reply.incomplete).isTrue();
  }

  @Test
  void takesAnAnswerThatIsNotStreamed() throws InterruptedException {
    answer(
        200,
        "application/json",
        "{'choices':[{'message':{'content':'Hi'}}],'usage':{'prompt_tokens':3}}");
    chat.respond(HI, reply);
    assertThat(reply.text()).isEqualTo("Hi");
    assertThat(reply.tokens).containsExactly(3, 0);
  }

  @ParameterizedTest
  @ValueSource(strings = {DONE, STOP})
  @Execution(ExecutionMode.CONCURRENT)
  void doesNotWaitForAFinishedStreamToClose(String ending) throws InterruptedException {
    var dropped = new Semaphore(0);
    server.onRaw(
        CHAT,
        (_, out) -> {
          out.begin(200, SSE).write(json(words("Hi") + ending)).repeatUntilDropped(":\n");
          dropped.release();
        });
    new OpenAiChat(endpoint.withTimeout(Duration.ofHours(1))).respond(HI, reply);
    assertThat(reply.text()).isEqualTo("Hi");
    assertThat(dropped.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
  }

  static Stream<Arguments> faults() {
    String type = "application/json";
    return Stream.of(
        arguments(
            429,
            type,
            "{'error':{'message':'Slow\\ndown','code':'rate'}}",
            "rate true",
            "HTTP 429 (rate): Slow down"),
        arguments(404, type, "{'error':'no model'}", "http_404 false", "HTTP 404: no model"),
        arguments(
            400,
            type,
            "{'object':'error','message':'No tools','code':400}",
            "400 false",
            ": No tools"),
        arguments(422, type, "{'detail':'Bad'}", "http_422 false", "Bad"),
        arguments(502, "text/html", "<p>\n" + "x".repeat(100_000), "http_502 true", "<p> xxx"),
        arguments(301, "", "", "http_301 false", "HTTP 301"),
        arguments(
            401,
            type,
            "{'error':{'message':'Bad sk\\u002dsecret','code':null}}",
            "http_401 false",
            "Bad [key]"),
        arguments(
            200, SSE, "data: {'error':{'code':500,'message':'Full'}}\n\n", "500 true", "Full"),
        arguments(200, SSE, "error: {'code':400,'message':'Long'}\n\n" + DONE, "400 false", "Long"),
        arguments(200, type, "{'error':{'message':'No'}}", "http_200 true", ": No"),
        arguments(200, type, "{}", "bad_response false", "no completion"),
        arguments(200, "text/html", "<html>", "bad_response false", "check the base URL"),
        arguments(200, SSE, "data: {sk-secret\n\n", "bad_response false", "{[key]"),
        arguments(400, type, "[{'error':{'code':400,'message':'No'}}]", "400 false", "(400): No"),
        arguments(200, SSE, delta("'content':7") + DONE, "bad_response false", "cannot be read"),
        arguments(
            200,
            SSE,
            STOP + delta("'content':[{'type':'image_url'}]") + DONE,
            "bad_response false",
            "cannot be read"),
        arguments(
            200,
            SSE,
            delta("'audio':{'data':'AA'}") + DONE,
            "bad_response false",
            "cannot be read"),
        arguments(
            200,
            SSE,
            "data: {'choices':[{'text':'Hi'}]}\n\n" + DONE,
            "bad_response false",
            "cannot be read"),
        arguments(
            200,
            SSE,
            call("", "'name':'f','arguments':[4]") + DONE,
            "bad_response false",
            "malformed tool call"),
        arguments(
            200,
            SSE,
            delta("'tool_calls':{'name':'f'}") + DONE,
            "bad_response false",
            "malformed tool call"),
        arguments(
            200, SSE, "event: error\ndata: {'message':'Full'}\n\n" + DONE, "http_200 true", "Full"),
        arguments(200, SSE, "{'error':'Full'}\n" + DONE, "http_200 true", "Full"),
        arguments(
            200, SSE, "data: {'x_groq':{'error':'Full'}}\n\n" + DONE, "http_200 true", "Full"),
        arguments(
            200,
            SSE,
            STOP.replace("stop", "insufficient_system_resource"),
            "insufficient_system_resource false",
            "stopped"),
        arguments(
            200,
            SSE,
            STOP.replace("stop", "function_call_filter: MALFORMED_FUNCTION_CALL"),
            "function_call_filter false",
            "MALFORMED"),
        arguments(200, SSE, "", "incomplete true", "before the reply was finished"),
        arguments(
            200, SSE, call("", "'name':'f'"), "incomplete true", "before the reply was finished"),
        arguments(
            200,
            SSE,
            call("", "'name':'f','arguments':'{'") + DONE,
            "bad_response false",
            "malformed tool call"),
        arguments(
            200, SSE, STOP.replace("stop", "content_filter"), "content_filter false", "stopped"),
        arguments(
            200, SSE, call("", "'name':'f'").repeat(129), "too_large false", "128 tool calls"),
        arguments(200, SSE, "x".repeat((1 << 20) + 1), "too_large false", "1 MiB"),
        arguments(
            200,
            SSE,
            (":" + "x".repeat(1022) + "\n").repeat(17 << 10),
            "too_large false",
            "16 MiB"));
  }

  @ParameterizedTest(name = "{0} {3} {4}")
  @MethodSource("faults")
  void reportsAFaultAndSaysNothingOfIt(
      int status, String type, String body, String kind, String message) {
    answer(status, type, body);
    Chunk.Failure failure = failure(chat);
    assertThat(failure.code() + " " + failure.retryable()).isEqualTo(kind);
    assertThat(failure.message())
        .contains(message)
        .doesNotContain("secret", "\n")
        .hasSizeLessThan(450);
    assertThat(reply.pieces).isEmpty();
    assertThat(reply.calls).isEmpty();
  }

  @Test
  void aConnectionCutInMidReplyFailsAndIsNotRepeated() {
    server.onRaw(
        CHAT,
        (_, out) -> {
          out.begin(200, SSE).write(json(words("Hi")));
          reply.said.acquire();
          out.drop();
        });
    assertThat(failure(chat).code()).isEqualTo("connection");
    assertThat(server.requests(CHAT)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'role':'assistant','content':'' | no content within 300 ms
          'content':' '                   | no content within 300 ms
          'tool_calls':[{'index':0}]      | no content within 300 ms
          """)
  @Execution(ExecutionMode.CONCURRENT)
  void onlyContentMovesTheDeadline(String fields, String message) {
    server.onRaw(
        CHAT, (_, out) -> out.begin(200, SSE).repeatUntilDropped(json(": hi\n" + delta(fields))));
    assertThat(failure(new OpenAiChat(endpoint.withTimeout(Duration.ofMillis(300)))).message())
        .endsWith(message);
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void reasoningIsNotContentAndIsNamedAsTheCause() {
    server.onRaw(
        CHAT, (_, out) -> out.begin(200, SSE).repeatUntilDropped(json(delta("'reasoning':'hm'"))));
    assertThat(failure(new OpenAiChat(endpoint.withTimeout(Duration.ofSeconds(2)))).message())
        .contains("no content", "still reasoning");
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void aStallAfterContentFails() {
    server.onChat((_, out) -> out.say("Hi").stall());
    assertThat(failure(new OpenAiChat(endpoint.withTimeout(Duration.ofSeconds(2)))).message())
        .endsWith("stalled for 2000 ms");
  }

  @Test
  void aCancelledReplyStopsReading() {
    reply.cancelled = true;
    assertThatThrownBy(() -> chat.respond(HI, reply)).isInstanceOf(InterruptedException.class);
    assertThat(reply.pieces).isEmpty();
  }
}
