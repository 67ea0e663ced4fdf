package dev.antiphon.providers.internal.vad;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/// The vectors that this package's kernels work in: the machine's own, of up to 512 bits.
///
/// A kernel is one short loop, and hands no vector to a method of ours. If C2 declined to inline
/// that method, every vector would become an object on the heap.
final class Lanes {
  static final VectorSpecies<Float> SPECIES =
      FloatVector.SPECIES_PREFERRED.length() > 16
          ? FloatVector.SPECIES_512
          : FloatVector.SPECIES_PREFERRED;

  static final int LANES = SPECIES.length();
  static final long BYTES = SPECIES.vectorByteSize();
  static final ByteOrder ORDER = ByteOrder.nativeOrder();

  private static final int CACHE_LINE = 64;

  private Lanes() {}

  /// A copy off the heap. In an array, most vectors would straddle two cache lines.
  static MemorySegment aligned(float[] values) {
    MemorySegment copy = Arena.ofAuto().allocate((long) values.length * Float.BYTES, CACHE_LINE);
    MemorySegment.copy(values, 0, copy, ValueLayout.JAVA_FLOAT, 0, values.length);
    return copy;
  }

  /// Rearranges weights, given by output and then input, in the order that a kernel reads them:
  /// `width` outputs of the first input, the same outputs of the second, and so on.
  static MemorySegment inPanels(float[] values, int outputs, int width) {
    int inputs = values.length / outputs;
    float[] panels = new float[values.length];
    for (int output = 0; output < outputs; output++) {
      int start = output / width * width * inputs + output % width;
      for (int input = 0; input < inputs; input++) {
        panels[start + input * width] = values[output * inputs + input];
      }
    }
    return aligned(panels);
  }
}
