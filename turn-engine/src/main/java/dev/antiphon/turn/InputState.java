package dev.antiphon.turn;

/// What has been observed of the user's input, as a classifier is shown it.
///
/// @param revision how often its text has changed
/// @param boundary how settled its end is
/// @param dialogue who is speaking
/// @param speechActive whether the voice detector hears speech now
/// @param speechMillis how long the user has spoken in this input, or [#UNKNOWN]
/// @param silenceMillis the silence measured since then, or [#UNKNOWN]
/// @param audioMillis the position in the call's audio, or [#UNKNOWN]
/// @param language the caller's, as an ISO 639-1 code; empty if nobody has named one
public record InputState(
    int revision,
    Boundary boundary,
    TurnSnapshot.State dialogue,
    boolean speechActive,
    long speechMillis,
    long silenceMillis,
    long audioMillis,
    String language) {
  public static final long UNKNOWN = -1;

  /// How settled the end of an input is.
  public enum Boundary {
    /// More words may follow at once.
    PARTIAL,
    /// Speech has stopped, or the recogniser has closed an utterance.
    SENTENCE_END,
    /// The text is the recogniser's last word.
    FINAL
  }

  /// A state with no language named.
  public InputState(
      int revision,
      Boundary boundary,
      TurnSnapshot.State dialogue,
      boolean speechActive,
      long speechMillis,
      long silenceMillis,
      long audioMillis) {
    this(revision, boundary, dialogue, speechActive, speechMillis, silenceMillis, audioMillis, "");
  }

  /// The state of a text that comes with no audio, as in a test.
  public static InputState ofText(Boundary boundary, TurnSnapshot.State dialogue) {
    return new InputState(1, boundary, dialogue, false, UNKNOWN, UNKNOWN, UNKNOWN);
  }

  public boolean isStable() {
    return boundary != Boundary.PARTIAL;
  }
}
