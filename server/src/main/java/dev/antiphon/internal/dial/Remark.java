package dev.antiphon.internal.dial;

import dev.antiphon.media.internal.codec.OpusCodec;
import java.time.Duration;
import java.util.Arrays;

/// What the caller says in one turn: a recording without its long leading and trailing silence.
public final class Remark {
  /// The rate of the Opus encoder, so that a recording is resampled once.
  public static final int RATE = OpusCodec.ENCODER_RATE;

  private final short[] samples;
  private final int speechEnd;
  private final boolean mayBeSplit;

  Remark(short[] samples, int speechEnd, boolean mayBeSplit) {
    this.samples = samples;
    this.speechEnd = speechEnd;
    this.mayBeSplit = mayBeSplit;
  }

  public Duration length() {
    return Duration.ofNanos(nanos(samples.length));
  }

  /// From the first sample to the last one of speech.
  Duration speechEnd() {
    return Duration.ofNanos(nanos(speechEnd));
  }

  /// Whether a server might end the turn before its last word, as at a long pause.
  boolean mayBeSplit() {
    return mayBeSplit;
  }

  /// Fills `frame` from this sample on, with silence past the end.
  void copy(long from, short[] frame) {
    Arrays.fill(frame, (short) 0);
    if (from < samples.length) {
      System.arraycopy(
          samples, (int) from, frame, 0, Math.min(frame.length, samples.length - (int) from));
    }
  }

  static long nanos(long sampleCount) {
    return sampleCount * 1_000_000_000 / RATE;
  }
}
