package dev.antiphon.internal.telemetry;

import dev.antiphon.media.internal.text.ErrorRedaction;

/// Whether what is said in a call may reach the log.
public enum LogRedaction {
  STRICT,
  NONE;

  /// What the log may say of a provider's failure.
  public String describe(String message) {
    return this == NONE ? message : ErrorRedaction.withheld(message);
  }

  /// What the log may have of an exception, whose message can quote the call.
  public Throwable redact(Throwable thrown) {
    return this == NONE ? thrown : ErrorRedaction.withoutMessages(thrown);
  }
}
