package dev.antiphon.internal.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.CallEvent.FunctionCalled;
import dev.antiphon.internal.call.CallEvent.MessageDone;
import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.providers.testing.OpenAiVendor;
import dev.antiphon.providers.testing.Streams;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/// Vendors' servers behind the providers that the settings make.
class ProviderDefaultsTest {
  private final OpenAiSimulator vendor = new OpenAiSimulator();
  private final Map<String, String> given = new HashMap<>();

  @AfterEach
  void stop() {
    vendor.close();
  }

  private Providers providers(String stage) {
    given.putAll(Map.of(stage + "_BASE_URL", vendor.baseUrl(), stage + "_MODEL", "m"));
    return TestProviders.of(given);
  }

  @ParameterizedTest
  @CsvSource({"'', wav", "22050, pcm"})
  void aSecondOfSpeechLastsASecond(String rate, String asked) throws InterruptedException {
    vendor.as(OpenAiVendor.SPEACHES).onSpeech(_ -> new short[22_050]);
    if (!rate.isEmpty()) {
      given.put("TTS_SAMPLE_RATE", rate);
    }
    Chunk text = Chunk.route("a", Chunk.Role.USER, "", "").text("Hi.").beginning().ending();
    try (var providers = providers("TTS");
        var scope = new Scope()) {
      List<Chunk> spoken =
          Streams.drain(providers.synthesizer().create().transform(scope, ChunkStream.of(text)));
      int actualRate = ((Chunk.Audio) spoken.getFirst().part()).format().rate();
      assertThat(Streams.audio(spoken)).hasSize(2 * actualRate);
    }
    assertThat(
            vendor
                .requests(OpenAiSimulator.SPEECH)
                .getFirst()
                .body()
                .path("response_format")
                .asText())
        .isEqualTo(asked);
  }

  @ParameterizedTest
  @EnumSource(names = {"GEMINI", "DEEPSEEK"})
  void aReplyThatCallsTheServersToolAndTheClientsIsAnswered(OpenAiVendor played) throws Exception {
    vendor
        .as(played)
        .onChat(
            (request, out) -> {
              if (request.lastRole().equals("user")) {
                out.say("Wait.").callTool("book", "{}").callTool("time", "{}");
              } else {
                out.say("Booked.");
              }
            });
    var options = TestCaller.reply(false, List.of(new Tool.Spec("book", "Books.", "{}")));
    try (var providers = providers("LLM");
        var server = new TestCalls()) {
      server.agents =
          call ->
              providers
                  .model()
                  .create()
                  .apply(call)
                  .withTools(Tool.of("time", "Now.", _ -> "noon"));
      try (var caller = new TestCaller(server, null, options)) {
        caller.type("A table, please");
        caller.submit(new Command.Respond(options, false, null, null));
        String id = caller.await(FunctionCalled.class).item().callId();
        caller.await(ResponseDone.class);
        caller.add(new Item.FunctionOutput("out", id, "ok"));
        caller.submit(new Command.Respond(options, false, null, null));
        assertThat(caller.await(MessageDone.class).item().text()).isEqualTo("Booked.");
      }
    }
    assertThat(vendor.violations()).isEmpty();
    assertThat(vendor.requests(OpenAiSimulator.CHAT).getLast().messages())
        .endsWith("assistant: Wait. book({}) time({})", "tool: ok", "tool: noon");
  }
}
