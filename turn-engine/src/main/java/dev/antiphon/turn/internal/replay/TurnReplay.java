package dev.antiphon.turn.internal.replay;

import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.internal.core.BuiltInPolicy;
import java.util.List;

/// A recording's events run through the coordinator again, as a timeline. No classifier is asked.
///
/// A replay under another policy invents no events. Once that policy decides differently, the final
/// transcripts, acknowledgements and verdicts that it would need next are not in the recording, and
/// nor is what the caller would have done. So the timeline shows both decisions at that point,
/// follows the recorded call until no input is pending, and tries the other policy again from
/// there.
///
/// @param entries in order
/// @param divergences the times at which the decisions differ from the recorded ones
/// @param reproduced whether this release, under the recorded policy, decides as the call did. If
///   not, nothing is tried again after a difference
public record TurnReplay(List<Entry> entries, List<Long> divergences, boolean reproduced) {

  /// One line of the timeline. Its text is safe to print.
  public record Entry(long millis, Kind kind, String text) {}

  /// What an entry shows.
  public enum Kind {
    EVENT,
    /// Decided in the call and in the replay alike.
    DECISION,
    /// Decided in the call, where the replay differs or cannot follow.
    RECORDED,
    /// Decided by the replay instead.
    REPLAYED
  }

  public boolean isIdentical() {
    return divergences.isEmpty();
  }

  /// Replays under the recorded policy. The standard one stands in for a `custom` one.
  public static TurnReplay of(TurnRecording recording) {
    return under(recording, recordedPolicy(recording));
  }

  public static TurnReplay under(TurnRecording recording, TurnPolicy policy) {
    return new PolicyComparison(recording, recordedPolicy(recording), policy).run();
  }

  private static TurnPolicy recordedPolicy(TurnRecording recording) {
    return BuiltInPolicy.named(recording.policy()).orElse(TurnPolicy.standard());
  }
}
