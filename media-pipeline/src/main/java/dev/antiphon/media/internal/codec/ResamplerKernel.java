package dev.antiphon.media.internal.codec;

/// A vectorised way to apply a [PolyphaseFilter] of a simple ratio, such as 2:3.
interface ResamplerKernel {

  /// Whether the ratio leaves enough outputs for each row to fill the vectors.
  static boolean suits(PolyphaseFilter filter) {
    return filter.up <= 6 && filter.down <= 24;
  }

  /// Computes `count` outputs, the first of them `phase / up` of a sample into the input.
  void run(short[] in, int length, int phase, short[] out, int count);
}
