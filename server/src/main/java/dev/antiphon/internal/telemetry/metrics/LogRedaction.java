package dev.antiphon.internal.telemetry.metrics;

import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.text.ErrorRedaction;

/// Whether what is said in a call may reach the log.
public enum LogRedaction {
  STRICT,
  OPEN;

  String describe(StreamException failure) {
    String message = String.valueOf(failure.getMessage());
    return this == OPEN ? message : ErrorRedaction.withheld(message);
  }

  Throwable redact(Throwable thrown) {
    return this == OPEN ? thrown : ErrorRedaction.withoutMessages(thrown);
  }
}
