package dev.antiphon.turn.internal.core;

/// Every number that the coordinator's decisions depend on. Its default and range hold for the
/// builder and for the server's settings alike. Recordings hold the keys, so a key never changes.
public enum Tunable {
  INCOMPLETE_WAIT("incomplete_wait_ms", 3_000, Range.WAIT),
  UNCERTAIN_WAIT("uncertain_wait_ms", 300, Range.WAIT),
  VOTE_WAIT("vote_wait_ms", 500, Range.WAIT),
  TEXT_IDLE("text_idle_ms", 1_000, Range.TIMEOUT),
  PAUSE_DELAY("pause_delay_ms", 300, Range.WAIT),
  RECOVERY_TIMEOUT("recovery_timeout_ms", 10_000, Range.TIMEOUT),
  FINAL_TIMEOUT("final_timeout_ms", 10_000, Range.TIMEOUT),
  ACKNOWLEDGEMENT_TIMEOUT("acknowledgement_timeout_ms", 10_000, Range.TIMEOUT),
  END_OF_TURN_TIMEOUT("end_of_turn_timeout_ms", 5_000, Range.TIMEOUT),
  INTERRUPTION_TIMEOUT("interruption_timeout_ms", 2_000, Range.TIMEOUT),
  END_OF_TURN_CONFIDENCE("end_of_turn_confidence", 0.8, Range.UNIT),
  INTERRUPTION_CONFIDENCE("interruption_confidence", 0.8, Range.UNIT),
  BACKCHANNEL_CONFIDENCE("backchannel_confidence", 0.95, Range.UNIT),
  HISTORY_MESSAGES("history_messages", 8, Range.COUNT),
  HISTORY_CHARACTERS("history_characters", 4_000, Range.COUNT),

  /// This and the rest come from the call. 0 means that the client named no longest pause.
  LONGEST_PAUSE("longest_pause_ms", 0, Range.WAIT),
  CREATES_RESPONSES("creates_responses", 1, Range.UNIT),
  INTERRUPTS_RESPONSES("interrupts_responses", 1, Range.UNIT),
  TRANSCRIPTS_STREAM("transcripts_stream", 0, Range.UNIT),
  SCORES_PAUSES("scores_pauses", 0, Range.UNIT),
  PREPARES_RESPONSES("prepares_responses", 0, Range.UNIT);

  static final int HOUR_MILLIS = 3_600_000;

  private enum Range {
    WAIT(0, HOUR_MILLIS),
    TIMEOUT(1, HOUR_MILLIS),
    UNIT(0, 1),
    COUNT(0, 1_000_000);

    final int least;
    final int most;

    Range(int least, int most) {
      this.least = least;
      this.most = most;
    }
  }

  private final String key;
  private final double byDefault;
  private final Range range;

  Tunable(String key, double byDefault, Range range) {
    this.key = key;
    this.byDefault = byDefault;
    this.range = range;
  }

  public String key() {
    return key;
  }

  public double byDefault() {
    return byDefault;
  }

  public int least() {
    return range.least;
  }

  public int most() {
    return range.most;
  }

  void check(double value) {
    if (!(value >= range.least && value <= range.most)) {
      throw new IllegalArgumentException(
          key + " must be from " + range.least + " to " + range.most + ", not " + value);
    }
  }
}
