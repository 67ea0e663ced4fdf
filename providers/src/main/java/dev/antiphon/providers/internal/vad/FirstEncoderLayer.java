package dev.antiphon.providers.internal.vad;

import static dev.antiphon.media.internal.vector.Lanes.BYTES;
import static dev.antiphon.media.internal.vector.Lanes.LANES;
import static dev.antiphon.media.internal.vector.Lanes.ORDER;
import static dev.antiphon.media.internal.vector.Lanes.SPECIES;
import static dev.antiphon.providers.internal.vad.EncoderLayer.TAPS;
import static dev.antiphon.providers.internal.vad.SileroFile.FRAMES;
import static dev.antiphon.providers.internal.vad.SileroFile.WIDE;

import dev.antiphon.media.internal.vector.Lanes;
import dev.antiphon.providers.internal.vad.SileroFile.Parameters;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.FloatVector;

/// The encoder's first convolution, which is half of the model's arithmetic. Each weight, once
/// loaded, serves all of a window's frames, so one window alone keeps the multipliers busy.
final class FirstEncoderLayer {

  private static final int PANEL = 2 * LANES;

  /// By panel of channels, then bin, tap and channel: the order in which they are read.
  private final MemorySegment weights;

  private final float[] bias;
  private final int bins;

  FirstEncoderLayer(Parameters layer) {
    this.weights = Lanes.inPanels(layer.weights(), WIDE, PANEL);
    this.bias = layer.bias();
    this.bins = layer.weights().length / WIDE / TAPS;
  }

  /// Writes `out` by frame, then window and channel.
  ///
  /// @param spectra the magnitudes of each [Spectrum#WINDOWS] windows
  void apply(float[][] spectra, float[][][] out, int count) {
    for (int channel = 0; channel < WIDE; channel += PANEL) {
      for (int i = 0; i < count; i++) {
        convolve(spectra[i / Spectrum.WINDOWS], i % Spectrum.WINDOWS * FRAMES, channel, out, i);
      }
    }
    for (float[][] frame : out) {
      Rows.rectify(frame, count);
    }
  }

  /// The frames are `a` to `d`. Two of the twelve taps would meet only padding, and are left out.
  private void convolve(float[] spectrum, int lane, int channel, float[][][] out, int window) {
    var a0 = FloatVector.zero(SPECIES);
    var a1 = a0;
    var b0 = a0;
    var b1 = a1;
    var c0 = a0;
    var c1 = a1;
    var d0 = a0;
    var d1 = a1;
    long panel = (long) channel * bins * TAPS * Float.BYTES;
    for (int bin = 0; bin < bins; bin++) {
      long at = panel + bin * (TAPS * 2 * BYTES);
      var x0 = FloatVector.broadcast(SPECIES, spectrum[bin * LANES + lane]);
      var x1 = FloatVector.broadcast(SPECIES, spectrum[bin * LANES + lane + 1]);
      var x2 = FloatVector.broadcast(SPECIES, spectrum[bin * LANES + lane + 2]);
      var x3 = FloatVector.broadcast(SPECIES, spectrum[bin * LANES + lane + 3]);
      var w0 = FloatVector.fromMemorySegment(SPECIES, weights, at, ORDER);
      var w1 = FloatVector.fromMemorySegment(SPECIES, weights, at + BYTES, ORDER);
      b0 = w0.fma(x0, b0);
      b1 = w1.fma(x0, b1);
      c0 = w0.fma(x1, c0);
      c1 = w1.fma(x1, c1);
      d0 = w0.fma(x2, d0);
      d1 = w1.fma(x2, d1);
      w0 = FloatVector.fromMemorySegment(SPECIES, weights, at + 2 * BYTES, ORDER);
      w1 = FloatVector.fromMemorySegment(SPECIES, weights, at + 3 * BYTES, ORDER);
      a0 = w0.fma(x0, a0);
      a1 = w1.fma(x0, a1);
      b0 = w0.fma(x1, b0);
      b1 = w1.fma(x1, b1);
      c0 = w0.fma(x2, c0);
      c1 = w1.fma(x2, c1);
      d0 = w0.fma(x3, d0);
      d1 = w1.fma(x3, d1);
      w0 = FloatVector.fromMemorySegment(SPECIES, weights, at + 4 * BYTES, ORDER);
      w1 = FloatVector.fromMemorySegment(SPECIES, weights, at + 5 * BYTES, ORDER);
      a0 = w0.fma(x1, a0);
      a1 = w1.fma(x1, a1);
      b0 = w0.fma(x2, b0);
      b1 = w1.fma(x2, b1);
      c0 = w0.fma(x3, c0);
      c1 = w1.fma(x3, c1);
    }
    // Last, because a sum that began with a large bias would round quiet speech away.
    var bias0 = FloatVector.fromArray(SPECIES, bias, channel);
    var bias1 = FloatVector.fromArray(SPECIES, bias, channel + LANES);
    a0.add(bias0).intoArray(out[0][window], channel);
    a1.add(bias1).intoArray(out[0][window], channel + LANES);
    b0.add(bias0).intoArray(out[1][window], channel);
    b1.add(bias1).intoArray(out[1][window], channel + LANES);
    c0.add(bias0).intoArray(out[2][window], channel);
    c1.add(bias1).intoArray(out[2][window], channel + LANES);
    d0.add(bias0).intoArray(out[3][window], channel);
    d1.add(bias1).intoArray(out[3][window], channel + LANES);
  }
}
