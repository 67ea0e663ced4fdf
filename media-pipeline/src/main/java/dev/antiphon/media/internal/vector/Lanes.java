package dev.antiphon.media.internal.vector;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/// The vector size of every kernel: the machine's own, up to 512 bits. Loading this class needs the
/// module `jdk.incubator.vector`.
///
/// A kernel is one short loop, and passes no vector to a method of ours. If C2 did not inline that
/// method, every vector would become an object on the heap.
public final class Lanes {
  public static final VectorSpecies<Float> SPECIES =
      FloatVector.SPECIES_PREFERRED.length() > 16
          ? FloatVector.SPECIES_512
          : FloatVector.SPECIES_PREFERRED;

  public static final int LANES = SPECIES.length();
  public static final long BYTES = SPECIES.vectorByteSize();
  public static final ByteOrder ORDER = ByteOrder.nativeOrder();

  private static final int CACHE_LINE = 64;

  private Lanes() {}

  /// A copy off the heap. In an array, most vectors would straddle two cache lines.
  public static MemorySegment aligned(float[] values) {
    MemorySegment copy = Arena.ofAuto().allocate((long) values.length * Float.BYTES, CACHE_LINE);
    MemorySegment.copy(values, 0, copy, ValueLayout.JAVA_FLOAT, 0, values.length);
    return copy;
  }

  /// Rearranges weights, given by output and then input, in the order that a kernel reads them:
  /// `width` outputs of the first input, the same outputs of the second, and so on.
  public static MemorySegment inPanels(float[] values, int outputs, int width) {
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
