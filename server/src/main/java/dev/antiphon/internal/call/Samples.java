package dev.antiphon.internal.call;

/// Positions in the caller's audio count samples at 16 kHz since the call began.
public final class Samples {
  public static final int RATE = 16_000;
  public static final int PER_MILLI = RATE / 1000;

  /// The most that one input may hold: six minutes, which is more than the largest append.
  public static final int MAX_INPUT = 360 * RATE;

  private Samples() {}

  public static long toMillis(long samples) {
    return samples / PER_MILLI;
  }
}
