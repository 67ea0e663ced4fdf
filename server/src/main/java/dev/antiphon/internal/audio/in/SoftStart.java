package dev.antiphon.internal.audio.in;

/// Finds a faint sound that rose out of the quiet and led into the voice, such as a breath or an
/// "h". The model does not take it for speech. Steady noise did not rise, so it is none.
final class SoftStart {
  /// 320 ms.
  static final int MOST_WINDOWS = 10;

  /// One window may be only the edge of the voice.
  private static final int LEAST_WINDOWS = 2;

  /// It is within so many dB of the voice, and so many above the quietest recent window.
  private static final float BELOW_VOICE = 32;

  private static final float ABOVE_QUIET = 15;

  private SoftStart() {}

  /// How many windows it lasted, before a voice that has lasted `voiceWindows`.
  static int windows(RecentWindows recent, int voiceWindows) {
    if (voiceWindows + MOST_WINDOWS >= RecentWindows.COUNT) {
      return 0;
    }
    float least = Math.max(recent.level(0) - BELOW_VOICE, recent.quietest() + ABOVE_QUIET);
    for (int windows = 0; windows <= MOST_WINDOWS; windows++) {
      if (recent.level(voiceWindows + windows) < least) {
        return windows < LEAST_WINDOWS ? 0 : windows;
      }
    }
    return 0;
  }
}
