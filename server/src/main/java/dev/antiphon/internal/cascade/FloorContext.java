package dev.antiphon.internal.cascade;

import static java.util.Objects.requireNonNull;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnSnapshot.Floor;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/// What a turn manager is shown of its call.
record FloorContext(
    CallContext call, TurnDetection detection, boolean transcriptsStream, AtomicBoolean tickWanted)
    implements TurnContext {
  private static final int HISTORY_LINES = 24;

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
    return call.conversation().lastHeard(HISTORY_LINES, FloorContext::isLine).stream()
        .map(item -> line((Item.Message) item))
        .toList();
  }

  private static boolean isLine(Item item) {
    return item instanceof Item.Message(_, Item.Role role, _, String text, _)
        && role != Item.Role.SYSTEM
        && text != null
        && !text.isBlank();
  }

  private static Line line(Item.Message said) {
    Floor speaker = said.role() == Item.Role.USER ? Floor.USER : Floor.ASSISTANT;
    return new Line(speaker, requireNonNull(said.text()), said.status() != Item.Status.COMPLETED);
  }

  @Override
  public void wake() {
    tickWanted.set(true);
    call.mailbox().wake();
  }
}
