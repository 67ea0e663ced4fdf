package dev.antiphon.providers.openai;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Message.Assistant;
import dev.antiphon.agent.Message.Guidance;
import dev.antiphon.agent.Message.ToolCall;
import dev.antiphon.agent.Message.ToolResult;
import dev.antiphon.agent.Message.User;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryBudgetTest {
  private static final User GAP = new User("[System: Earlier messages are left out.]");
  private static final List<Message> HISTORY =
      List.of(
          new User("0123456789"),
          new ToolCall("a", "look", "0123456789"),
          new ToolResult("a", "0123456789"),
          new Assistant("0123456789", false),
          new User("0123456789"));

  private static List<Message> fit(List<Message> history, int chars) {
    return HistoryBudget.fit(history, chars, Long.MAX_VALUE);
  }

  @ParameterizedTest
  @CsvSource({"5, 50, 0", "5, 49, 1", "5, 39, 3", "5, 1, 4", "3, 1, 0", "0, 1, 0"})
  void keepsTheNewestAndNeverSplitsACallFromItsResult(int size, int budget, int first) {
    List<Message> history = HISTORY.subList(0, size);
    assertThat(fit(history, budget).stream().filter(message -> !message.equals(GAP)))
        .isEqualTo(history.subList(first, size));
  }

  @Test
  void longResultsShareTheRoomAndLeaveShortOnesWhole() {
    var history = new ArrayList<Message>(List.of(new User("I am Ann"), new Assistant("Hi", false)));
    history.add(new User("Compare them"));
    for (int chars : List.of(50_000, 300, 9_000)) {
      history.add(new ToolCall("c" + chars, "look", "{}"));
      history.add(new ToolResult("c" + chars, "x".repeat(chars)));
    }
    List<Message> sent = fit(history, 10_000);
    assertThat(sent).hasSize(9).startsWith(history.getFirst()).contains(history.get(6));
    assertThat(List.of(sent.get(4), sent.get(8)))
        .map(result -> ((ToolResult) result).output())
        .allSatisfy(output -> assertThat(output).contains("left out").hasSizeBetween(4_700, 4_900));
  }

  @Test
  void anyHistoryKeepsItsSystemMessagesAndLastQuestionWithinTheBudget() {
    var random = new Random(1);
    for (int round = 0; round < 300; round++) {
      var history = new ArrayList<Message>();
      User question = null;
      for (int i = random.nextInt(12); i >= 0; i--) {
        String text = "x".repeat(1 + random.nextInt(random.nextBoolean() ? 100 : 30_000));
        switch (random.nextInt(4)) {
          case 0 -> {
            question = new User("Question " + i);
            history.add(question);
          }
          case 1 -> history.add(new Assistant(text, false));
          case 2 -> history.add(new Guidance("Rule " + i));
          default ->
              history.addAll(
                  List.of(new ToolCall("c" + i, "f", "{}"), new ToolResult("c" + i, text)));
        }
      }
      List<Message> sent = new ArrayList<>(fit(history, 10_000));
      sent.remove(GAP);
      assertThat(HistoryBudget.length(sent)).isLessThanOrEqualTo(10_000);
      assertThat(sent).containsAll(history.stream().filter(Guidance.class::isInstance).toList());
      assertThat(question == null || sent.contains(question)).isTrue();
      for (int i = 0; i < sent.size(); i++) {
        assertThat(sent.get(i) instanceof ToolResult)
            .isEqualTo(i > 0 && sent.get(i - 1) instanceof ToolCall);
      }
    }
  }
}
