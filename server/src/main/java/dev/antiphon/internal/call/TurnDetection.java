package dev.antiphon.internal.call;

/// How the server divides the caller's audio into turns.
public sealed interface TurnDetection {
  int MAX_PREFIX_MILLIS = 5_000;
  int MAX_SILENCE_MILLIS = 30_000;

  boolean createResponse();

  boolean interruptResponse();

  /// By silence alone, with the plain turn manager. An `idleTimeoutMillis` of 0 means none.
  record Silence(
      double threshold,
      int prefixMillis,
      int silenceMillis,
      int idleTimeoutMillis,
      boolean createResponse,
      boolean interruptResponse)
      implements TurnDetection {}

  /// With the server's configured turn manager. A `longestPauseMillis` of 0 leaves that to it.
  record Semantic(int longestPauseMillis, boolean createResponse, boolean interruptResponse)
      implements TurnDetection {}
}
