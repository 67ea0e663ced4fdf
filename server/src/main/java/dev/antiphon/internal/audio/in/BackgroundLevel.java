package dev.antiphon.internal.audio.in;

/// The peak level, in dBFS, of the speech that was not taken for the caller's.
final class BackgroundLevel {
  /// 256 ms of speech: less says nothing of its peak.
  private static final int HEARD_WINDOWS = 8;

  /// One second of speech: less may be a caller's soft start.
  private static final int PRESENT_WINDOWS = 31;

  /// Four seconds without it, not counting the time for which the caller speaks.
  private static final int GONE_WINDOWS = 125;

  /// Once it is present it rises slowly, so that it does not follow a caller's first words up.
  private static final float RISE_PER_WINDOW = 0.5f;

  private static final float FALL_PER_WINDOW = 0.01f;

  private float peak = RecentWindows.SILENCE;
  private int windows;
  private int windowsWithout;
  private boolean spokenOver;

  boolean isHeard() {
    return windows >= HEARD_WINDOWS;
  }

  /// Whether it has gone on for long enough to be masked.
  boolean isPresent() {
    return windows >= PRESENT_WINDOWS;
  }

  float peak() {
    return peak;
  }

  /// How much of it has been heard.
  int windows() {
    return windows;
  }

  /// Its peak does not rise past `ceiling`.
  void heard(float level, float ceiling) {
    float limited = isPresent() ? Math.min(level, peak + RISE_PER_WINDOW) : level;
    peak = Math.max(Math.min(limited, ceiling), peak - FALL_PER_WINDOW);
    windows++;
    windowsWithout = 0;
  }

  /// Whether the caller has spoken while it was present, which shows that it is someone else's.
  boolean wasSpokenOver() {
    return spokenOver;
  }

  void callerSpoke() {
    spokenOver = true;
  }

  void notHeard() {
    if (windows > 0 && ++windowsWithout >= GONE_WINDOWS) {
      clear();
    }
  }

  void clear() {
    peak = RecentWindows.SILENCE;
    windows = 0;
    windowsWithout = 0;
    spokenOver = false;
  }
}
