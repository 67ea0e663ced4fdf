package dev.antiphon.turn;

/// What a [TurnManager] has its call do. Later releases may add kinds.
///
/// The manager numbers its inputs from 1. Each is opened once, and then committed or discarded.
public interface TurnDecision {

  Reason reason();

  /// Its name in events and logs, such as `request_final`.
  default String action() {
    return switch (this) {
      case OpenInput _ -> "open";
      case RequestFinal _ -> "request_final";
      case Commit _ -> "commit";
      case Discard _ -> "discard";
      case Prepare _ -> "prepare";
      case DropPrepared _ -> "drop_prepared";
      case Respond _ -> "respond";
      case Yield _ -> "yield";
      case Pause _ -> "pause";
      case Resume _ -> "resume";
      case EndOfTurnObserved _ -> "eot_model_result_observed";
      case InterruptionObserved _ -> "interruption_model_result_observed";
      case CapabilityFailure _ -> "capability_failure";
      default -> "note";
    };
  }

  /// Why a decision was made.
  ///
  /// @param code a short, stable name such as `silence`
  /// @param evidence the details, for people; may be empty
  record Reason(String code, String evidence) {
    public static Reason of(String code) {
      return new Reason(code, "");
    }
  }

  /// The user may be starting a turn.
  record OpenInput(long inputId, Reason reason) implements TurnDecision {}

  /// Ends the input's audio here and asks for its final text. Later speech is another input.
  /// Decided on a [TurnEvent.SpeechStarted], it ends the audio before that speech.
  record RequestFinal(long inputId, Reason reason) implements TurnDecision {}

  /// Adds the input to the conversation.
  ///
  /// @param inputId the input
  /// @param text its final text: only the new words, even if it continues another input
  /// @param continuedInputId the committed input that this one goes on from, or 0
  /// @param reason why
  record Commit(long inputId, String text, long continuedInputId, Reason reason)
      implements TurnDecision {}

  /// Forgets the input and its audio.
  record Discard(long inputId, Reason reason) implements TurnDecision {}

  /// Has the answer made in case the input is committed with this text, in place of any other that
  /// is being prepared. Nothing of it is seen before the next [Respond], which plays it if the
  /// conversation is then as it assumed. It does nothing while a response is under way.
  record Prepare(long inputId, String text, Reason reason) implements TurnDecision {}

  /// The answer that was being prepared is not wanted.
  record DropPrepared(long inputId, Reason reason) implements TurnDecision {}

  /// Answers the conversation as it stands, after any response that is still running. After a
  /// [Commit] it does nothing if the agent has already been asked with that turn.
  record Respond(Reason reason) implements TurnDecision {}

  /// Stops the response for good.
  record Yield(long responseId, Reason reason) implements TurnDecision {}

  /// Holds the response's audio back until [Resume] or [Yield].
  record Pause(long responseId, Reason reason) implements TurnDecision {}

  /// Plays on from the first sample that was held back.
  record Resume(long responseId, Reason reason) implements TurnDecision {}

  /// A note that the end-of-turn classifier really answered. A fallback makes none.
  record EndOfTurnObserved(long inputId, Reason reason) implements TurnDecision {}

  /// A note that the interruption classifier really answered. A rule or a fallback makes none.
  record InterruptionObserved(long inputId, Reason reason) implements TurnDecision {}

  /// Part of the call has not done its job in time. The client is told, and the call goes on.
  record CapabilityFailure(Reason reason) implements TurnDecision {}
}
