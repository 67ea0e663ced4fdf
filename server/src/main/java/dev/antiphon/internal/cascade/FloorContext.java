package dev.antiphon.internal.cascade;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnSnapshot.Floor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/// What a turn manager is shown of its call.
record FloorContext(
    CallContext call, TurnDetection detection, boolean transcriptsStream, AtomicBoolean tickWanted)
    implements TurnContext {
  private static final int HISTORY_ITEMS = 24;

  @Override
  public String callId() {
    return call.id();
  }

  @Override
  public boolean createsResponses() {
    return detection.createResponse();
  }

  @Override
  public boolean interruptsResponses() {
    return detection.interruptResponse();
  }

  @Override
  public Optional<Duration> longestPause() {
    return detection instanceof TurnDetection.Semantic semantic && semantic.longestPauseMillis() > 0
        ? Optional.of(Duration.ofMillis(semantic.longestPauseMillis()))
        : Optional.empty();
  }

  @Override
  public List<Line> history() {
    var lines = new ArrayList<Line>();
    for (Item item : call.conversation().heard(HISTORY_ITEMS)) {
      if (item instanceof Item.Message(_, Item.Role role, _, String text, Item.Status status)
          && text != null
          && !text.isBlank()
          && role != Item.Role.SYSTEM) {
        Floor speaker = role == Item.Role.USER ? Floor.USER : Floor.ASSISTANT;
        lines.add(new Line(speaker, text, status != Item.Status.COMPLETED));
      }
    }
    return List.copyOf(lines);
  }

  @Override
  public void wake() {
    tickWanted.set(true);
    call.mailbox().wake();
  }
}
