package dev.antiphon.turn;

import java.util.List;

/// Judges what speech over the assistant means.
///
/// One instance serves every call. Each request runs on a virtual thread of its own, which is
/// interrupted when the answer is no longer wanted. An exception counts as `UNCERTAIN`.
@FunctionalInterface
public interface InterruptionClassifier {

  Verdict classify(Request request) throws Exception;

  /// Whether it answers in microseconds and never blocks. If so it is asked on the call's thread.
  default boolean isInstant() {
    return false;
  }

  static InterruptionClassifier ofText(TextClassifier<Verdict> classifier) {
    return request -> classifier.classify(request.transcript(), request.history());
  }

  /// The question.
  ///
  /// @param transcript all of the input's text so far; never blank
  /// @param assistantText the reply's whole sentences that had been played when the user began
  /// @param history the latest lines as they were heard, oldest first
  /// @param state what else has been observed
  record Request(
      String transcript, String assistantText, List<TurnContext.Line> history, InputState state) {}

  /// What the user wants.
  enum Label {
    /// To show attention; the assistant should go on.
    BACKCHANNEL,
    /// Silence, and nothing else.
    STOP,
    /// To fix a fact that the reply rests on.
    CORRECTION,
    /// The floor, for a new request.
    INTERRUPT,
    /// Nothing: it was not addressed to the assistant.
    IGNORE,
    UNCERTAIN
  }

  /// The answer.
  ///
  /// @param label the judgement
  /// @param confidence from 0 to 1
  /// @param source which model or rule judged, for the decision's evidence
  record Verdict(Label label, double confidence, String source) {
    public Verdict {
      if (!(confidence >= 0 && confidence <= 1)) {
        throw new IllegalArgumentException("Confidence must be from 0 to 1");
      }
    }
  }
}
