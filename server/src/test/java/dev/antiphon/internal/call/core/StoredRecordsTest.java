package dev.antiphon.internal.call.core;

import static dev.antiphon.testing.RealtimeTestClient.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.JournalRecord;
import dev.antiphon.internal.call.RestoredCall;
import dev.antiphon.internal.call.history.Restoration;
import dev.antiphon.internal.journal.RecordJson;
import dev.antiphon.testing.KeptRecords;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import dev.antiphon.turn.TurnSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/// A call's records as the journal stores them, and what can be rebuilt from them.
class StoredRecordsTest {
  private final CallSimulator call = new CallSimulator();

  private KeptRecords kept() {
    return new KeptRecords(call.observed(JournalRecord.class));
  }

  private RestoredCall rebuilt() {
    var past = new Restoration();
    kept().all().stream().map(RecordJson::read).filter(Objects::nonNull).forEach(past::add);
    return past.finish(_ -> {});
  }

  /// What a node that dies at this time would leave.
  private RestoredCall rebuiltAt(long millis, String story) {
    var past = new AtomicReference<RestoredCall>();
    call.clock.at(millis, () -> past.set(rebuilt()));
    Timeline.run(call, story);
    return past.get();
  }

  private Item retrieve(String id) {
    call.submit(new Command.RetrieveItem(id));
    call.runFor(0);
    return call.observed(CallEvent.ItemRetrieved.class).getLast().item();
  }

  @Test
  void aTurnHasItsInputItsReplyAndItsUsage() {
    Timeline.run(call, "agent \"One. Two.\" counts 7 3, 0 say \"hello\", 4000 hang-up");
    String input = call.observed(CallEvent.InputCommitted.class).getFirst().itemId();
    CallEvent.Part part = call.observed(CallEvent.MessageDone.class).getFirst().part();
    KeptRecords kept = kept();

    assertThat(kept.of("user_input"))
        .containsExactly(
            json(
                """
                {'item_id':'%s','previous_item_id':null,'continuation_of_turn_id':null,
                 'spoken':true,'text':'hello'}"""
                    .formatted(input)));
    assertThat(kept.of("assistant_generated"))
        .containsExactly(
            json(
                """
                {'item_id':'%s','response_id':'%s','out_of_band':false,'spoken':true,
                 'status':'completed','text':'One. Two.'}"""
                    .formatted(part.itemId(), part.responseId())));
    assertThat(kept.of("assistant_heard"))
        .containsExactly(
            json(
                """
                {'item_id':'%s','previous_item_id':'%s','spoken':true,'status':'completed',
                 'text':'One. Two.'}"""
                    .formatted(part.itemId(), input)));
    assertThat(total("input_tokens")).isEqualTo(7);
    assertThat(total("output_tokens")).isEqualTo(3);
    assertThat(total("input_audio_seconds")).isCloseTo(4, within(0.001));
    assertThat(total("output_audio_seconds")).isCloseTo(2, within(0.001));
  }

  private double total(String field) {
    return kept().of("usage", field).stream().mapToDouble(Double::parseDouble).sum();
  }

  @Test
  void aReplyThatIsPlayingIsRebuiltAsFarAsItWasHeard() {
    RestoredCall past =
        rebuiltAt(1_500, "agent \"One. Two\" never, 0 type \"Go on\", 0 respond, 2000 hang-up");

    var reply = (Item.Message) past.items().getLast();
    assertThat(reply.text()).isEqualTo("One.");
    assertThat(reply.status()).isEqualTo(Item.Status.INCOMPLETE);
    assertThat(past.unansweredId()).isNull();
    assertThat(kept().of("assistant_generated", "status")).containsExactly("incomplete");
  }

  @Test
  void aTruncatedReplyIsRebuiltAsTheCallHasIt() {
    Timeline.run(call, "agent \"One. Two.\", 0 respond, 3000 truncate #1 1500");
    String id = call.observed(CallEvent.MessageDone.class).getFirst().item().id();

    assertThat(kept().of("assistant_heard", "status")).containsExactly("completed", "incomplete");
    assertThat(rebuilt().items()).containsExactly(retrieve(id));
  }

  @Test
  void aServersToolThatNeverEndedGetsAResultAndAnAnswer() {
    RestoredCall past =
        rebuiltAt(
            1_000, "agent calls book / never, tool book never, 0 type \"Book it\", 0 respond");

    assertThat(kept().of("tool_call", "run_by")).containsExactly("server");
    assertThat(past.items()).extracting(Item::id).containsExactly(past.unansweredId());
    assertThat(past.history().getLast().item())
        .isInstanceOfSatisfying(
            Item.FunctionOutput.class,
            result -> assertThat(result.output()).contains("may or may not"));
  }

  @Test
  void anyEditsAreRebuiltInTheirOrder() {
    var random = new Random(8);
    var ids = new ArrayList<String>();
    List<Item.Role> roles = List.of(Item.Role.values());
    call.start();
    for (int i = 0; i < 200; i++) {
      int at = random.nextInt(ids.size() + 1);
      if (at < ids.size() && random.nextInt(4) == 0) {
        call.submit(new Command.DeleteItem(ids.remove(at)));
      } else {
        Item.Role role = roles.get(random.nextInt(roles.size()));
        var item = new Item.Message("i" + i, role, false, "About " + i, Item.Status.COMPLETED);
        call.submit(new Command.AddItem(item, at == 0 ? "root" : ids.get(at - 1), null));
        ids.add(at, item.id());
      }
    }
    List<Item> live = ids.stream().map(this::retrieve).toList();

    assertThat(rebuilt().items()).isEqualTo(live);
  }

  @Test
  void aContinuationNamesTheTurnThatItContinues() {
    call.kind = CallSimulator.cascade(joiningTurns());
    call.options =
        new CallOptions(CallSimulator.FORMAT, "", CallSimulator.SEMANTIC, CallSimulator.SPOKEN);
    Timeline.run(call, "0 say \"One.\", 5000 say \"Two.\"");

    assertThat(kept().of("user_input", "continuation_of_turn_id"))
        .containsExactly("null", kept().of("user_input", "item_id").getFirst());
  }

  /// The plain manager, with each input made a continuation of the one before.
  private static TurnManagerProvider joiningTurns() {
    return new TurnManagerProvider() {
      @Override
      public String name() {
        return "joining";
      }

      @Override
      public TurnManager open(TurnContext context) {
        return new Joining(TurnManagerProvider.plain().open(context));
      }
    };
  }

  private record Joining(TurnManager plain) implements TurnManager {
    @Override
    public void send(TurnEvent event, long nowMillis, Consumer<TurnDecision> decisions) {
      plain.send(
          event,
          nowMillis,
          decision ->
              decisions.accept(
                  decision instanceof TurnDecision.Commit(long id, String text, _, var reason)
                      ? new TurnDecision.Commit(id, text, id - 1, reason)
                      : decision));
    }

    @Override
    public TurnSnapshot snapshot() {
      return plain.snapshot();
    }
  }
}
