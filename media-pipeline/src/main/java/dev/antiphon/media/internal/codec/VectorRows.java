package dev.antiphon.media.internal.codec;

import dev.antiphon.media.internal.jit.Compiled;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;

/// [PlanarConvolution]'s inner loops on the Vector API. The arithmetic is in the same order, so the
/// results are the same to the bit. It needs the module `jdk.incubator.vector`.
final class VectorRows {
  private VectorRows() {}

  static boolean compile() {
    int[] planes = new int[PlanarConvolution.PADDING];
    int[] places = new int[16];
    float[] taps = new float[places.length];
    float[] sums = new float[PlanarConvolution.PADDING];
    return Compiled.await(
        () -> {
          for (int i = 0; i < 50; i++) {
            apply(planes, places, 0, taps, 0, taps.length, sums, sums.length);
          }
        });
  }

  static MethodHandle handle() {
    var type =
        MethodType.methodType(
            void.class,
            int[].class,
            int[].class,
            int.class,
            float[].class,
            int.class,
            int.class,
            float[].class,
            int.class);
    try {
      return MethodHandles.lookup().findStatic(VectorRows.class, "apply", type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("apply is missing", e);
    }
  }

  /// Reads and writes up to a vector past `outputs`.
  static void apply(
      int[] planes,
      int[] places,
      int start,
      float[] k,
      int row,
      int taps,
      float[] sums,
      int outputs) {
    for (int i = 0; i < outputs; i += FloatVector.SPECIES_PREFERRED.length()) {
      FloatVector sum = FloatVector.zero(FloatVector.SPECIES_PREFERRED);
      for (int tap = 0; tap < taps; tap += 4) {
        FloatVector a = load(planes, places[start + tap] + i).mul(k[row + tap]);
        FloatVector b = load(planes, places[start + tap + 1] + i).mul(k[row + tap + 1]);
        FloatVector c = load(planes, places[start + tap + 2] + i).mul(k[row + tap + 2]);
        FloatVector d = load(planes, places[start + tap + 3] + i).mul(k[row + tap + 3]);
        sum = sum.add(a.add(b).add(c.add(d)));
      }
      sum.intoArray(sums, i);
    }
  }

  private static FloatVector load(int[] samples, int from) {
    return (FloatVector)
        IntVector.fromArray(IntVector.SPECIES_PREFERRED, samples, from)
            .convert(VectorOperators.I2F, 0);
  }
}
