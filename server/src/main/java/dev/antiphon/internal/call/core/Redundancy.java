package dev.antiphon.internal.call.core;

/// What else a stage can try while its provider is silent.
///
/// @param hedgeMillis after how long the same provider is asked a second time; or [#NO_HEDGE]
public record Redundancy(boolean hasFallback, long hedgeMillis) {
  /// For a provider in this process, which a second request would only slow down; and for the
  /// language model, which may be an agent that does things while it is silent.
  public static final long NO_HEDGE = 0;

  public static final Redundancy NONE = new Redundancy(false, NO_HEDGE);

  boolean hedges() {
    return hedgeMillis != NO_HEDGE;
  }
}
