package dev.antiphon.internal.call;

/// A part of a call that does its work outside the call thread, and can fail.
public enum Stage {
  RECOGNITION,
  AGENT,
  TOOL,
  SYNTHESIS,
  /// A speech-to-speech service.
  SERVICE,
  /// The turn manager's classifiers.
  TURN_TAKING
}
