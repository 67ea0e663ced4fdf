package dev.antiphon.media.internal.ring;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;

/// One packet of audio in an off-heap slot, on loan from a [FramePool].
///
/// A frame has one owner at a time. Handing it to a ring gives it away, and the last owner releases
/// it, once.
public final class Frame {
  /// Room for 20 ms of 48 kHz PCM, or 120 ms of Opus at 128 kbit/s.
  public static final int CAPACITY = 2048;

  private final FramePool pool;
  private final MemorySegment memory;
  private int length;
  private int micros;
  private int epoch;
  private boolean onLoan;

  Frame(FramePool pool, MemorySegment memory) {
    this.pool = pool;
    this.memory = memory;
  }

  /// The whole slot, for a codec that reads or writes it in place.
  public MemorySegment memory() {
    checkOnLoan();
    return memory;
  }

  public int length() {
    return length;
  }

  /// Says how many bytes of [#memory] were written in place.
  public void length(int bytes) {
    length = Objects.checkIndex(bytes, CAPACITY + 1);
  }

  public void copyFrom(byte[] source, int offset, int bytes) {
    MemorySegment.copy(source, offset, memory(), ValueLayout.JAVA_BYTE, 0, bytes);
    length = bytes;
  }

  /// Copies [#length] bytes.
  public void copyTo(byte[] target, int offset) {
    MemorySegment.copy(memory(), ValueLayout.JAVA_BYTE, 0, target, offset, length);
  }

  /// Records how long the audio lasts and which epoch it belongs to.
  public void stamp(int durationMicros, int ofEpoch) {
    micros = durationMicros;
    epoch = ofEpoch;
  }

  public int micros() {
    return micros;
  }

  public int epoch() {
    return epoch;
  }

  public void release() {
    checkOnLoan();
    onLoan = false;
    pool.takeBack(this);
  }

  void lend() {
    onLoan = true;
    length = 0;
  }

  private void checkOnLoan() {
    if (!onLoan) {
      throw new IllegalStateException("The frame was already released");
    }
  }
}
