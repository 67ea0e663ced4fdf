package dev.antiphon.internal.call;

import static dev.antiphon.testing.RealtimeTestClient.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Message;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.history.Restoration;
import dev.antiphon.internal.journal.RecordJson;
import dev.antiphon.internal.journal.StoredRecord;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.KeptRecords;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnManager;
import dev.antiphon.turn.TurnManagerProvider;
import dev.antiphon.turn.TurnSnapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/// What a call tells the journal, and what can be rebuilt from it.
class RecordsTest {
  private final TestCalls server = new TestCalls();
  private final KeptRecords kept = new KeptRecords(server.calls());

  @AfterEach
  void stop() {
    server.close();
  }

  private static RestoredCall rebuilt(List<StoredRecord> records) {
    var past = new Restoration();
    records.stream().map(RecordJson::read).filter(Objects::nonNull).forEach(past::add);
    return past.finish(_ -> {});
  }

  private static Item said(String id, Item.Role role) {
    return new Item.Message(id, role, false, "About " + id, Item.Status.COMPLETED);
  }

  @Test
  void aTurnHasItsInputItsReplyAndItsUsage() throws Exception {
    server.agent(
        (_, reply) -> {
          reply.say("One. Two.");
          reply.countTokens(7, 3);
        });
    String input;
    CallEvent.Part part;
    try (var caller = new TestCaller(server, TestCaller.BY_SILENCE)) {
      caller.speak(600);
      caller.stayQuiet(1_400);
      input = caller.await(CallEvent.InputCommitted.class).itemId();
      part = caller.await(CallEvent.MessageDone.class).part();
      kept.await("assistant_heard", 1);
    }

    assertThat(kept.awaitEnd()).isEqualTo("disconnected");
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
    assertThat(total("input_audio_seconds")).isCloseTo(2, within(0.05));
    assertThat(total("output_audio_seconds")).isCloseTo(0.6, within(0.05));
  }

  private double total(String field) {
    return kept.of("usage", field).stream().mapToDouble(Double::parseDouble).sum();
  }

  @Test
  void aSentenceIsRecordedOnceHeardThoughNothingElseHappens() throws Exception {
    server.agent(
        (_, reply) -> {
          reply.say("First of all. Next");
          new CountDownLatch(1).await();
        });
    try (var caller = new TestCaller(server, null)) {
      caller.type("Go on");
      caller.askForResponse();
      kept.await("assistant_sentence_heard", 1);

      // As a node that dies now would leave it.
      RestoredCall past = rebuilt(kept.all());
      var reply = (Item.Message) past.items().getLast();
      assertThat(reply.text()).isEqualTo("First of all.");
      assertThat(reply.status()).isEqualTo(Item.Status.INCOMPLETE);
      assertThat(past.unansweredId()).isNull();
    }

    kept.awaitEnd();
    assertThat(kept.of("assistant_generated", "text")).containsExactly("First of all. Next");
    assertThat(kept.of("assistant_generated", "status")).containsExactly("incomplete");
    assertThat(kept.of("assistant_heard", "text")).containsExactly("First of all.");
  }

  @Test
  void aLaterTruncateIsAFurtherRecord() throws Exception {
    server.agent((_, reply) -> reply.say("One. Two. Three."));
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();
      String id = caller.await(CallEvent.MessageDone.class).item().id();
      kept.await("assistant_heard", 1);
      caller.submit(new Command.Truncate(id, 450));
      Eventually.until(
          "the cut is recorded", () -> kept.of("assistant_heard", "status").contains("incomplete"));

      assertThat(kept.of("assistant_heard", "text"))
          .startsWith("One. Two. Three.")
          .endsWith("One.");
      assertThat(rebuilt(kept.all()).items()).containsExactly(caller.retrieve(id));
    }
  }

  @Test
  void aServersToolThatNeverEndedGetsAResultAndAnAnswer() throws Exception {
    Tool book =
        Tool.of(
            "book",
            "Books",
            _ -> {
              new CountDownLatch(1).await();
              return "never";
            });
    Agent agent = (_, reply) -> reply.callTool(new Message.ToolCall("c1", "book", "{}"));
    server.agent(agent.withTools(book));
    try (var caller = new TestCaller(server, null)) {
      caller.add(said("ask", Item.Role.USER));
      caller.askForResponse();
      kept.await("tool_call", 1);
    }

    assertThat(kept.of("tool_call", "run_by")).containsExactly("server");
    RestoredCall past = rebuilt(kept.all());
    assertThat(past.items()).extracting(Item::id).containsExactly("ask");
    assertThat(past.unansweredId()).isEqualTo("ask");
    assertThat(past.history().getLast().item())
        .isInstanceOfSatisfying(
            Item.FunctionOutput.class,
            result -> assertThat(result.output()).contains("may or may not"));
  }

  @Test
  void anyEditsAreRebuiltInTheirOrder() throws Exception {
    var random = new Random(8);
    var ids = new ArrayList<String>();
    List<Item.Role> roles = List.of(Item.Role.values());
    try (var caller = new TestCaller(server, null)) {
      for (int i = 0; i < 200; i++) {
        int at = random.nextInt(ids.size() + 1);
        if (at < ids.size() && random.nextInt(4) == 0) {
          caller.submit(new Command.DeleteItem(ids.remove(at)));
        } else {
          Item item = said("i" + i, roles.get(random.nextInt(3)));
          caller.submit(new Command.AddItem(item, at == 0 ? "root" : ids.get(at - 1), null));
          ids.add(at, item.id());
        }
      }
      var live = new ArrayList<Item>();
      for (String id : ids) {
        live.add(caller.retrieve(id));
      }

      assertThat(rebuilt(kept.all()).items()).isEqualTo(live);
    }
  }

  @Test
  void aContinuationNamesTheTurnThatItContinues() throws Exception {
    var limits = new CallLimits(1, Duration.ofMillis(200), Duration.ofHours(1), Duration.ZERO);
    try (var joining = new TestCalls(limits, joiningTurns(), Duration.ofSeconds(60))) {
      var records = new KeptRecords(joining.calls());
      try (var caller = new TestCaller(joining, new TurnDetection.Semantic(0, false, true))) {
        for (int turn = 1; turn <= 2; turn++) {
          caller.speak(600);
          caller.stayQuiet(1_400);
          records.await("user_input", turn);
        }
      }

      assertThat(records.of("user_input", "continuation_of_turn_id"))
          .containsExactly("null", records.of("user_input", "item_id").getFirst());
    }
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

  @Test
  void aLineRecordsItsSettingsAsASession() throws Exception {
    Map<String, String> metadata = Map.of(CallMetadata.DIALECT, "twilio");
    try (var _ =
        new TestCaller(server.calls(), metadata, TestCaller.BY_SILENCE, TestCaller.SPOKEN)) {
      assertThat(kept.of("settings").getFirst().at("/audio/input/turn_detection/type").asText())
          .isEqualTo("server_vad");
    }
  }

  @Test
  void aHandOverRecordsAllBeforeItReturns() throws Exception {
    server.agent((_, reply) -> reply.say("Once there was a river. ".repeat(400)));
    try (var caller = new TestCaller(server, null)) {
      caller.askForResponse();
      kept.await("assistant_sentence_heard", 1);
      assertThat(caller.call().secret().callId()).isEqualTo(caller.call().id());
      server.calls().handOver(Duration.ofMinutes(1));

      assertThat(kept.of("assistant_heard", "status")).containsExactly("incomplete");
      assertThat(kept.awaitEnd()).isEqualTo("server_stopped, resumable");
    }
  }
}
