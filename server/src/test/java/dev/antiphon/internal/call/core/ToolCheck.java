package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.JournalRecord;
import dev.antiphon.internal.call.Observation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/// Each tool runs at most once, only for a response that has been announced, and has one result.
final class ToolCheck extends Check {
  private final Map<Long, Long> responseOfRound = new HashMap<>();

  /// By response: how many calls of the agent's own tool it has asked for and not had run.
  private final Map<Long, Integer> asked = new HashMap<>();

  private final Map<Long, String> instructions = new HashMap<>();
  private final Set<String> announced = new HashSet<>(Set.of(RandomCall.SESSION_INSTRUCTIONS));
  private final Set<String> callIds = new HashSet<>();
  private final Set<String> run = new HashSet<>();
  private final Set<String> awaitingResult = new HashSet<>();

  @Override
  void input(Input input) {
    if (input instanceof Input.Generated round && responseOfRound.containsKey(round.attempt())) {
      int count =
          (int) round.toolCalls().stream().filter(call -> call.name().equals("ours")).count();
      asked.merge(responseOfRound.remove(round.attempt()), count, Integer::sum);
    }
  }

  @Override
  void effect(Effect effect) {
    if (effect instanceof Effect.AskAgent ask) {
      responseOfRound.put(ask.attempt(), ask.response());
      instructions.put(ask.response(), ask.prompt().instructions());
    } else if (effect instanceof Effect.RunTool tool) {
      require(
          asked.merge(tool.response(), -1, Integer::sum) >= 0,
          "a tool runs only when asked for",
          tool);
      require(run.add(tool.call().id()), "a tool runs once", tool);
      require(
          announced.contains(instructions.get(tool.response())),
          "a prepared response runs no tool",
          tool);
    }
  }

  @Override
  void observation(Observation observation) {
    switch (observation) {
      case CallEvent.ResponseCreated created ->
          announced.add(created.request().options().instructions());
      case JournalRecord.Added(Item.FunctionCall call, _, JournalRecord.Reach reach, _) -> {
        require(callIds.add(call.callId()), "a call has an id of its own", call);
        if (reach == JournalRecord.Reach.AGENT) {
          awaitingResult.add(call.callId());
        }
      }
      case JournalRecord.Added(Item.FunctionOutput result, _, JournalRecord.Reach reach, _)
          when reach == JournalRecord.Reach.AGENT ->
          require(awaitingResult.remove(result.callId()), "a tool has one result", result);
      default -> {}
    }
  }

  @Override
  void atFinish() {
    require(awaitingResult.isEmpty(), "every tool has a result", awaitingResult);
  }
}
