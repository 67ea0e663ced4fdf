package dev.antiphon.turn;

/// A turn manager's records at one moment. An id of 0 means none.
///
/// @param floor who holds the floor
/// @param inputId the input that is being collected
/// @param revision how often that input's text has changed
/// @param responseId the response that is being prepared or played
/// @param awaitingFinal whether an input waits for its final transcript
public record TurnSnapshot(
    Floor floor, long inputId, int revision, long responseId, boolean awaitingFinal) {

  /// A party to the call.
  public enum Floor {
    USER,
    ASSISTANT
  }

  /// What a client may show. It follows from the records and drives nothing.
  public enum State {
    IDLE,
    LISTEN,
    SPEAK,
    DUAL
  }

  public State state() {
    if (responseId != 0 && inputId != 0) {
      return State.DUAL;
    }
    if (responseId != 0 || awaitingFinal || floor == Floor.ASSISTANT) {
      return State.SPEAK;
    }
    return inputId != 0 ? State.LISTEN : State.IDLE;
  }
}
