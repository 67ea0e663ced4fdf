package dev.antiphon.internal.call.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/// What a turn manager is shown of its call.
class TurnManagerFactoryTest implements TurnManagerProvider {
  private final List<TurnContext> opened = new ArrayList<>();
  private final CallSimulator call = new CallSimulator();

  TurnManagerFactoryTest() {
    call.kind = CallSimulator.cascade(this);
    call.options =
        new CallOptions(CallSimulator.FORMAT, "", CallSimulator.SEMANTIC, CallSimulator.SPOKEN);
  }

  @Override
  public String name() {
    return "watching";
  }

  @Override
  public TurnManager open(TurnContext context) {
    opened.add(context);
    return TurnManagerProvider.plain().open(context);
  }

  @Test
  void itIsReplacedWhenALanguageChangesWhetherTextStreams() {
    call.stages.streams = Set.of("", "en", "zh")::contains;
    Timeline.run(
        call,
        """
        1 configure language en, 2 configure language ja, \
        3 configure language de, 4 configure language zh""");

    assertThat(opened).map(TurnContext::transcriptsStream).containsExactly(true, false, true);
  }

  @Test
  void toolCallsDoNotPushTheQuestionOutOfItsHistory() {
    Timeline.run(call, "0 type \"Which day?\"");
    for (int i = 0; i < 12; i++) {
      call.submit(
          new Command.AddItem(
              new Item.FunctionCall("c" + i, "call_" + i, "book", "{}"), null, null));
      call.submit(
          new Command.AddItem(new Item.FunctionOutput("o" + i, "call_" + i, "ok"), null, null));
    }
    call.runFor(0);

    assertThat(call.observed(CallEvent.ItemAdded.class)).hasSize(25);
    assertThat(opened.getFirst().history())
        .map(TurnContext.Line::text)
        .containsExactly("Which day?");
  }
}
