package dev.antiphon.internal.cli.dial;

import dev.antiphon.media.internal.codec.OpusCodec;
import java.nio.ShortBuffer;
import java.time.Duration;
import java.util.Arrays;

/// What the caller says in one turn: a recording without its long leading and trailing silence.
public final class SpeechClip {
  /// The rate of the Opus encoder, so that a recording is resampled once.
  public static final int RATE = OpusCodec.ENCODER_RATE;

  private final ShortBuffer recording;
  private final int start;
  private final int length;
  private final int speechEnd;
  private final boolean mayBeSplit;

  /// `length` samples from `start`, which may reach past either end of the recording.
  SpeechClip(ShortBuffer recording, int start, int length, int speechEnd, boolean mayBeSplit) {
    this.recording = recording;
    this.start = start;
    this.length = length;
    this.speechEnd = speechEnd;
    this.mayBeSplit = mayBeSplit;
  }

  public Duration length() {
    return Duration.ofNanos(nanos(length));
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
    if (from < length) {
      read(recording, start + (int) from, frame, Math.min(frame.length, length - (int) from));
    }
  }

  /// Copies those of the `count` samples from `from` on that the recording has, each to its place.
  static void read(ShortBuffer recording, int from, short[] into, int count) {
    int first = Math.max(0, from);
    int end = Math.min(recording.limit(), from + count);
    if (first < end) {
      recording.get(first, into, first - from, end - first);
    }
  }

  static long nanos(long sampleCount) {
    return sampleCount * 1_000_000_000 / RATE;
  }
}
