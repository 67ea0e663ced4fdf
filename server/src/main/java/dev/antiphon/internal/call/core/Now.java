package dev.antiphon.internal.call.core;

/// The clocks and what other calls share, sampled once for each step.
///
/// @param millis the time since the call began
/// @param playedNanos how much audio the client has played, by the pacing clock
/// @param sentNanos how much it has been sent
/// @param input how far the caller's audio has got
/// @param soundMillis when push-to-talk audio last held any sound, or 0 if it never has
/// @param providers which are down, and which may be retried
public record Now(
    long millis,
    long playedNanos,
    long sentNanos,
    InputProgress input,
    long soundMillis,
    Availability providers) {
  /// How far the caller's audio has got.
  ///
  /// @param received the position up to which audio has come
  /// @param published the position up to which a streaming recogniser may read
  /// @param stalledMillis how long no audio has come for the voice detector
  /// @param lagMillis how long the server has been late to hear audio that has come, or 0
  public record InputProgress(long received, long published, long stalledMillis, long lagMillis) {}
}
