package dev.antiphon.turn.internal.core;

import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.antiphon.turn.TurnDecision.Reason;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Every reason that the coordinator gives. Clients see the codes; docs/use/turn-taking.md lists
/// them.
public enum ReasonCode {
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

  static final Reason STOP_PHRASE = STOP.because("exact phrase");

  private static final Map<String, ReasonCode> BY_CODE =
      Stream.of(values()).collect(toUnmodifiableMap(ReasonCode::code, it -> it));

  private final String code = name().toLowerCase(Locale.ROOT);

  /// Null for a code that only another turn manager gives.
  public static @Nullable ReasonCode of(Reason reason) {
    return BY_CODE.get(reason.code());
  }

  public String code() {
    return code;
  }

  Reason because(String evidence) {
    return new Reason(code, evidence);
  }
}
