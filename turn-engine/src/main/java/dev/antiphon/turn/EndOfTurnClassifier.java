package dev.antiphon.turn;

import java.util.List;

/// Judges whether the user has finished a thought.
///
/// One instance serves every call. Each request runs on a virtual thread of its own, which is
/// interrupted when the answer is no longer wanted. An exception counts as `UNCERTAIN`.
@FunctionalInterface
public interface EndOfTurnClassifier {

  Result classify(Request request) throws Exception;

  /// Whether it answers in microseconds and never blocks. If so it is asked on the call's thread.
  default boolean isInstant() {
    return false;
  }

  static EndOfTurnClassifier ofText(TextClassifier<Result> classifier) {
    return request -> classifier.classify(request.transcript(), request.history());
  }

  /// The question.
  ///
  /// @param transcript all of the input's text so far; never blank
  /// @param history the latest lines as they were heard, oldest first
  /// @param state what else has been observed
  record Request(String transcript, List<TurnContext.Line> history, InputState state) {}

  /// Whether the thought is finished.
  enum Status {
    COMPLETE,
    INCOMPLETE,
    UNCERTAIN
  }

  /// The answer.
  ///
  /// @param status the judgement
  /// @param confidence from 0 to 1
  /// @param waitMillis a wait that may shorten the policy's, or 0
  /// @param source which model or rule judged, for the decision's evidence
  record Result(Status status, double confidence, long waitMillis, String source) {
    public Result {
      if (!(confidence >= 0 && confidence <= 1) || waitMillis < 0) {
        throw new IllegalArgumentException("Confidence must be 0 to 1, and a wait not negative");
      }
    }
  }
}
