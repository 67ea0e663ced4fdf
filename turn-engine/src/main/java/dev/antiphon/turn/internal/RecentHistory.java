package dev.antiphon.turn.internal;

import dev.antiphon.turn.TurnContext.Line;
import dev.antiphon.turn.TurnSnapshot;
import dev.antiphon.turn.internal.core.TextOps;
import dev.antiphon.turn.internal.core.Tunable;
import dev.antiphon.turn.internal.core.Tuning;
import java.util.ArrayDeque;
import java.util.List;

/// The part of the conversation that a classifier is shown.
final class RecentHistory {
  private RecentHistory() {}

  /// The newest lines that fit the limits. If `joined`, the transcript already holds the user's
  /// last lines, so they are left out.
  static List<Line> of(List<Line> lines, boolean joined, Tuning tuning) {
    int end = lines.size();
    while (joined && end > 0 && lines.get(end - 1).speaker() == TurnSnapshot.Floor.USER) {
      end--;
    }
    var recent = new ArrayDeque<Line>();
    int room = (int) tuning.get(Tunable.HISTORY_CHARACTERS);
    for (Line line : lines.subList(0, end).reversed()) {
      if (room == 0 || recent.size() >= tuning.get(Tunable.HISTORY_MESSAGES)) {
        break;
      }
      String text = TextOps.tail(line.text(), room);
      room -= TextOps.length(text);
      recent.addFirst(new Line(line.speaker(), text, line.interrupted()));
    }
    return List.copyOf(recent);
  }
}
