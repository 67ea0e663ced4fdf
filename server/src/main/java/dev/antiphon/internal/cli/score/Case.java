package dev.antiphon.internal.cli.score;

import dev.antiphon.turn.InputState;
import dev.antiphon.turn.TurnContext;
import java.util.List;
import java.util.Locale;

/// One labelled utterance.
///
/// @param id its name in the file
/// @param task which classifier it is for
/// @param label the right answer
/// @param transcript what the user said
/// @param history the lines before it, oldest first
/// @param assistantText what the assistant had said of its reply, in an interruption case
/// @param state what else had been observed
record Case(
    String id,
    Task task,
    String label,
    String transcript,
    List<TurnContext.Line> history,
    String assistantText,
    InputState state) {

  enum Task {
    COMPLETENESS("complete", "incomplete", "uncertain", "review"),
    INTERRUPTION("backchannel", "stop", "correction", "interrupt", "uncertain", "ignore");

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    final List<String> labels;

    Task(String... labels) {
      this.labels = List.of(labels);
    }

    String title() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /// A `review` case has no agreed answer, and an `ignore` case needs to know who spoke, which no
  /// classifier is told.
  boolean isScored() {
    return !label.equals("review") && !label.equals("ignore");
  }
}
