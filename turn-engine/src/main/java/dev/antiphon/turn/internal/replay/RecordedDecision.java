package dev.antiphon.turn.internal.replay;

import static dev.antiphon.turn.internal.replay.RecordingLine.quote;

import dev.antiphon.turn.TurnDecision;

/// A decision as a recording holds it: in plain values, so that later releases can read it.
///
/// @param action such as `commit`
/// @param id the input or response that it is about, or 0
/// @param code its reason
/// @param evidence the reason's details
/// @param text the words of a commit; otherwise empty
/// @param continuedId the input that a commit continues, or 0
public record RecordedDecision(
    String action, long id, String code, String evidence, String text, long continuedId) {

  static RecordedDecision of(TurnDecision decision) {
    long id =
        switch (decision) {
          case TurnDecision.OpenInput it -> it.inputId();
          case TurnDecision.RequestFinal it -> it.inputId();
          case TurnDecision.Commit it -> it.inputId();
          case TurnDecision.Discard it -> it.inputId();
          case TurnDecision.EndOfTurnObserved it -> it.inputId();
          case TurnDecision.InterruptionObserved it -> it.inputId();
          case TurnDecision.Prepare it -> it.inputId();
          case TurnDecision.DropPrepared it -> it.inputId();
          case TurnDecision.Yield it -> it.responseId();
          case TurnDecision.Pause it -> it.responseId();
          case TurnDecision.Resume it -> it.responseId();
          default -> 0;
        };
    String code = decision.reason().code();
    String evidence = decision.reason().evidence();
    return decision instanceof TurnDecision.Commit it
        ? new RecordedDecision(it.action(), id, code, evidence, it.text(), it.continuedInputId())
        : new RecordedDecision(decision.action(), id, code, evidence, "", 0);
  }

  static RecordedDecision read(RecordingLine in) {
    String action = in.name();
    long id = in.integer();
    String code = in.name();
    String evidence = in.text();
    return action.equals("commit")
        ? new RecordedDecision(action, id, code, evidence, in.text(), in.integer())
        : new RecordedDecision(action, id, code, evidence, "", 0);
  }

  String write() {
    String line = action + " " + id + " " + code + " " + quote(evidence);
    return action.equals("commit") ? line + " " + quote(text) + " " + continuedId : line;
  }

  /// For people: one line, safe to print.
  String describe() {
    String quoted = quote(evidence);
    return action
        + (id == 0 ? "" : " " + id)
        + (text.isEmpty() ? "" : " " + quote(text))
        + (continuedId == 0 ? "" : " continuing " + continuedId)
        + ": "
        + code
        + (evidence.isEmpty() ? "" : " (" + quoted.substring(1, quoted.length() - 1) + ")");
  }

  /// Whether the call would do the same. Evidence is prose, which a release may reword.
  boolean isSameAs(RecordedDecision other) {
    return equals(
        new RecordedDecision(
            other.action, other.id, other.code, evidence, other.text, other.continuedId));
  }
}
