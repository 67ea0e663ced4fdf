package dev.antiphon.internal.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent.ResponseDone;
import dev.antiphon.internal.call.Item;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/// What the configured model is sent of a call, with default settings.
class ModelHistoryTest {

  @Test
  void aHugeToolResultIsCutAndPushesNothingOut() throws Exception {
    try (var model = new OpenAiSimulator().onChat((_, out) -> out.say("Yes."));
        var providers = providersOf(model);
        var server = new TestCalls()) {
      server.agents = providers.model().create()::apply;
      try (var caller = new TestCaller(server, null, TestCaller.reply(false, List.of()))) {
        caller.add(
            new Item.Message("s", Item.Role.SYSTEM, false, "No refunds.", Item.Status.COMPLETED));
        caller.type("Where is my order?");
        caller.add(new Item.FunctionCall("c", "call_1", "orders", "{}"));
        caller.add(new Item.FunctionOutput("o", "call_1", "x".repeat(100_400)));
        caller.askForResponse();
        caller.await(ResponseDone.class);
        caller.type("Is it late?");
        caller.askForResponse();
        caller.await(ResponseDone.class);
      }
      assertThat(model.requests(OpenAiSimulator.CHAT))
          .hasSize(2)
          .allSatisfy(
              request -> {
                List<String> sent = request.messages();
                assertThat(sent.subList(0, 2))
                    .containsExactly("system: Be brief.\nNo refunds.", "user: Where is my order?");
                assertThat(sent.get(3)).contains("left out").hasSizeBetween(40_000, 100_000);
              });
    }
  }

  private static Providers providersOf(OpenAiSimulator model) {
    var given = Map.of("LLM_BASE_URL", model.baseUrl(), "LLM_MODEL", "m");
    return TestProviders.of(given);
  }
}
