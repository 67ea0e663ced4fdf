package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.TurnDecision.Reason;
import java.util.Locale;

/// Every reason that the coordinator gives. Clients see the codes; docs/use/turn-taking.md lists
/// them.
public enum Why {
  SPEECH,
  TEXT,
  COMPLETE,
  INCOMPLETE,
  UNCERTAIN,
  CLASSIFIER_FAILED,
  AUDIO_GAP,
  LONG_INPUT,
  NO_TRANSCRIPT,
  RECOVERY,
  UNBROKEN_SOUND,
  NOISE,
  LATE_TEXT,
  NO_TEXT,
  ECHO,
  BACKCHANNEL,
  STOP,
  CORRECTION,
  INTERRUPT,
  IGNORE,
  EARLY_ANSWER,
  OVERLAP,
  BEFORE_AUDIO,
  CONTINUATION,
  RESPONSE_ENDED,
  WITHDRAWN,
  COMMITTED,
  FALSE_INTERRUPTION,
  RECOGNITION_FAILED,
  RECOGNITION_STALLED,
  FINAL_TIMEOUT,
  YIELD_TIMEOUT,
  RESPONSE_TIMEOUT;

  private final String code = name().toLowerCase(Locale.ROOT);

  public String code() {
    return code;
  }

  Reason because(String evidence) {
    return new Reason(code, evidence);
  }
}
