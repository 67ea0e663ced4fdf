package dev.antiphon.internal.call.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.Item;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PromptsTest {

  @Test
  void anyHistoryMakesAValidPrompt() {
    var random = new Random(11);
    for (int run = 0; run < 2_000; run++) {
      var items = new ArrayList<Item>();
      for (int i = random.nextInt(12); i > 0; i--) {
        String text = Arrays.asList(null, "", " ", "words").get(random.nextInt(4));
        String callId = "call" + random.nextInt(3);
        items.add(
            switch (random.nextInt(3)) {
              case 0 -> new Item.FunctionCall("id", callId, "tool", "{}");
              case 1 -> new Item.FunctionOutput("id", callId, text == null ? "" : text);
              default ->
                  new Item.Message(
                      "id",
                      List.of(Item.Role.values()).get(random.nextInt(3)),
                      true,
                      text,
                      Item.Status.COMPLETED);
            });
      }
      Message previous = null;
      for (Message message : Prompts.messages(items)) {
        assertThat(message instanceof Message.ToolResult)
            .isEqualTo(previous instanceof Message.ToolCall);
        switch (message) {
          case Message.ToolResult result -> {
            assertThat(result.callId()).isEqualTo(((Message.ToolCall) previous).id());
            assertThat(result.output()).isNotBlank();
          }
          case Message.User user -> {
            assertThat(user.text()).isNotBlank();
            assertThat(previous instanceof Message.User).isFalse();
          }
          case Message.Assistant assistant -> assertThat(assistant.text()).isNotBlank();
          case Message.Guidance guidance -> assertThat(guidance.text()).isNotBlank();
          default -> {}
        }
        previous = message;
      }
      assertThat(previous instanceof Message.ToolCall).isFalse();
    }
  }

  @Test
  void aLateResultMovesUpToItsCall() {
    List<Item> items =
        List.of(
            new Item.FunctionCall("a", "call", "book", "{}"),
            new Item.Message("b", Item.Role.USER, true, "还在吗？", Item.Status.COMPLETED),
            new Item.FunctionOutput("c", "call", "booked"),
            new Item.Message("d", Item.Role.USER, true, "喂", Item.Status.COMPLETED));
    assertThat(Prompts.messages(items))
        .containsExactly(
            new Message.ToolCall("call", "book", "{}"),
            new Message.ToolResult("call", "booked"),
            new Message.User("还在吗？喂"));
  }

  @Test
  void joiningAFullHistoryOfUserMessagesCopiesEachOnlyAFewTimes() {
    var item =
        new Item.Message("id", Item.Role.USER, false, "a".repeat(999), Item.Status.COMPLETED);
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();

    List<Message> messages = Prompts.messages(Collections.nCopies(2_000, item));

    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(50_000_000);
    assertThat(((Message.User) messages.getFirst()).text()).hasSize(2_000 * 1_000 - 1);
  }
}
