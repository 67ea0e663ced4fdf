package dev.antiphon.internal.assembly;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Message;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryBudgetTest {
  private static final List<Message> HISTORY =
      List.of(
          new Message.User("0123456789"),
          new Message.ToolCall("a", "look", "0123456789"),
          new Message.ToolResult("a", "0123456789"),
          new Message.Assistant("0123456789", false),
          new Message.User("0123456789"));

  @ParameterizedTest
  @CsvSource({"5, 50, 0", "5, 49, 1", "5, 39, 3", "5, 1, 4", "3, 1, 1", "0, 1, 0"})
  void keepsTheNewestAndNeverSplitsACallFromItsResult(int size, int budget, int first) {
    List<Message> history = HISTORY.subList(0, size);
    assertThat(HistoryBudget.newest(history, budget)).isEqualTo(history.subList(first, size));
  }
}
