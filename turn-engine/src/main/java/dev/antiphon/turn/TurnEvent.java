package dev.antiphon.turn;

/// What a call tells its [TurnManager]. Later releases may add kinds, so switch with a `default`.
///
/// Sample positions count all of the call's input at 16 kHz. A client may send audio faster than it
/// plays, so measure the gaps in speech with them and not with the clock.
public interface TurnEvent {
  Tick TICK = new Tick();

  /// The deadline has come, or [TurnContext#wake] was called.
  record Tick() implements TurnEvent {}

  /// Speech began at `sample`, which the detector knew `agoMillis` of audio later.
  record SpeechStarted(long sample, int agoMillis) implements TurnEvent {}

  /// Speech ended at `sample`, which the detector knew `agoMillis` of audio later.
  record SpeechStopped(long sample, int agoMillis) implements TurnEvent {}

  /// An [AcousticClassifier] has judged the pause that began at `sample`. It may never do so.
  ///
  /// @param probability that the turn has ended there
  record PauseScored(long sample, double probability) implements TurnEvent {}

  /// The client, the agent or the settings have named the user's language. Until then, and if it is
  /// empty, only the text shows it.
  ///
  /// @param language ISO 639-1, in lower case
  record LanguageChosen(String language) implements TurnEvent {}

  /// The whole text so far of the audio since the last [TurnDecision.RequestFinal] or
  /// [TurnDecision.Discard]. With `endpoint`, the recogniser takes it for a finished utterance.
  record Transcript(String text, boolean endpoint) implements TurnEvent {}

  /// The answer to a [TurnDecision.RequestFinal]. The text may be empty.
  record FinalTranscript(long inputId, String text) implements TurnEvent {}

  /// The answer to a [TurnDecision.RequestFinal] that could not be met. The client has been told.
  record TranscriptFailed(long inputId) implements TurnEvent {}

  /// The client committed or cleared its audio itself, so every uncommitted input is gone.
  record InputsWithdrawn() implements TurnEvent {}

  /// A response is being prepared and can be cancelled. It supersedes any earlier one.
  record ResponseStarted(long responseId) implements TurnEvent {}

  /// The response is audible. Sent with each sentence's first audio, and before news of the user.
  ///
  /// @param responseId the response
  /// @param heard its sentences that were played in full
  /// @param playing its sentences that were begun after those
  record PlaybackProgress(long responseId, String heard, String playing) implements TurnEvent {}

  /// The response has been played to its end, has failed, or was cancelled by the client.
  record ResponseEnded(long responseId) implements TurnEvent {}

  /// The answer to a [TurnDecision.Yield]: no more of that response will be sent.
  record ResponseYielded(long responseId) implements TurnEvent {}
}
