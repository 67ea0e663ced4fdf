package dev.antiphon.providers.internal.acoustic;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/// Signed 8-bit weights off the heap, in the order that their [Kernel] reads them.
final class Matrix {
  private static final int CACHE_LINE = 64;

  final int inputs;
  final int outputs;
  final MemorySegment bytes;

  private final int[] columns;
  private final int stride;

  /// @param columns where each output's first weight lies
  /// @param stride the distance from there to its next
  Matrix(int inputs, int[] columns, int stride, int size) {
    this.inputs = inputs;
    this.outputs = columns.length;
    this.columns = columns;
    this.stride = stride;
    this.bytes = Arena.ofAuto().allocate(size, CACHE_LINE);
  }

  void set(int input, int output, int weight) {
    bytes.set(JAVA_BYTE, columns[output] + input * stride, (byte) weight);
  }
}
