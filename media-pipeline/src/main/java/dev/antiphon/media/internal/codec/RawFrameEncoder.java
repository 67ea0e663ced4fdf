package dev.antiphon.media.internal.codec;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.ring.Frame;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Writes PCM or G.711 straight into the frame.
final class RawFrameEncoder implements FrameEncoder {
  private static final ValueLayout.OfShort SAMPLE =
      ValueLayout.JAVA_SHORT.withOrder(ByteOrder.LITTLE_ENDIAN);

  private final int rate;

  /// Null for PCM.
  private final @Nullable G711 law;

  RawFrameEncoder(AudioFormat format, @Nullable G711 law) {
    if (format.channels() != 1 || format.rate() > 48_000) {
      throw new IllegalArgumentException("Output must be mono at up to 48000 Hz, not " + format);
    }
    this.rate = format.rate();
    this.law = law;
  }

  @Override
  public int rate() {
    return rate;
  }

  @Override
  public int encode(short[] pcm, int count, Frame into) {
    Objects.checkFromIndexSize(0, count, frameSamples());
    MemorySegment memory = into.memory();
    if (law == null) {
      MemorySegment.copy(pcm, 0, memory, SAMPLE, 0, count);
      into.length(2 * count);
    } else {
      for (int i = 0; i < count; i++) {
        memory.set(ValueLayout.JAVA_BYTE, i, law.encode(pcm[i]));
      }
      into.length(count);
    }
    return (count * 1_000_000 + rate / 2) / rate;
  }

  @Override
  public void reset() {}

  @Override
  public void close() {}
}
