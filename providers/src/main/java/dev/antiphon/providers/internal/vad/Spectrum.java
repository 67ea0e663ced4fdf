package dev.antiphon.providers.internal.vad;

import static dev.antiphon.media.internal.vector.Lanes.BYTES;
import static dev.antiphon.media.internal.vector.Lanes.LANES;
import static dev.antiphon.media.internal.vector.Lanes.ORDER;
import static dev.antiphon.media.internal.vector.Lanes.SPECIES;
import static dev.antiphon.providers.internal.vad.SileroFile.BINS;
import static dev.antiphon.providers.internal.vad.SileroFile.FRAMES;
import static dev.antiphon.providers.internal.vad.SileroFile.HOP;

import dev.antiphon.media.internal.vector.Lanes;
import java.lang.foreign.MemorySegment;
import jdk.incubator.vector.FloatVector;

/// The magnitudes of each window's four overlapping frames. The model gets them from a convolution
/// with a tapered Fourier basis; an FFT gives the same for a thirtieth of the arithmetic.
///
/// Each lane holds another frame, so no value ever changes lanes. A frame's 256 real samples are
/// transformed as 128 complex points.
final class Spectrum {

  /// How many windows fill the lanes.
  static final int WINDOWS = LANES / FRAMES;

  private static final int FRAME_SAMPLES = 256;

  private static final int POINTS = 128;

  private static final float[] COS = new float[FRAME_SAMPLES];
  private static final float[] SIN = new float[FRAME_SAMPLES];

  static {
    for (int i = 0; i < FRAME_SAMPLES; i++) {
      COS[i] = (float) Math.cos(2 * Math.PI * i / FRAME_SAMPLES);
      SIN[i] = (float) -Math.sin(2 * Math.PI * i / FRAME_SAMPLES);
    }
  }

  private final float[] taper;
  private final short[] padded = new short[HOP * (FRAMES + 1)];

  /// By sample, then lane.
  private final float[] frames = new float[FRAME_SAMPLES * LANES];

  /// For each point, a vector of real parts and one of imaginary parts.
  private final MemorySegment points = Lanes.aligned(new float[2 * POINTS * LANES]);

  /// @param taper from [#taperOf]
  Spectrum(float[] taper) {
    this.taper = taper;
  }

  /// The taper of a basis, scaled for 16-bit samples and for the halving that [#unfold] omits.
  ///
  /// @throws IllegalArgumentException if an FFT cannot stand in for the basis
  static float[] taperOf(float[] basis) {
    float[] taper = new float[FRAME_SAMPLES];
    for (int i = 0; i < FRAME_SAMPLES; i++) {
      taper[i] = basis[i] / 65_536;
      for (int bin = 0; bin < BINS; bin++) {
        int turn = bin * i % FRAME_SAMPLES;
        float real = basis[bin * FRAME_SAMPLES + i] - basis[i] * COS[turn];
        float imaginary = basis[(BINS + bin) * FRAME_SAMPLES + i] - basis[i] * SIN[turn];
        if (real * real + imaginary * imaginary > 1e-12f) {
          throw new IllegalArgumentException("The basis is not a Fourier transform at bin " + bin);
        }
      }
    }
    return taper;
  }

  /// Puts a window's frames in the lanes from `slot * FRAMES`, and moves its context on.
  void put(int slot, SileroState state, short[] window) {
    state.pad(window, padded);
    for (int i = 0; i < HOP; i++) {
      int early = i * LANES + slot * FRAMES;
      int late = early + HOP * LANES;
      frames[early] = padded[i];
      frames[early + 1] = frames[late] = padded[i + HOP];
      frames[early + 2] = frames[late + 1] = padded[i + 2 * HOP];
      frames[early + 3] = frames[late + 2] = padded[i + 3 * HOP];
      frames[late + 3] = padded[i + 4 * HOP];
    }
  }

  /// Writes the magnitudes of what was put, by bin and then lane.
  void transform(float[] magnitudes) {
    for (int point = 0; point < POINTS; point++) {
      load(point);
    }
    for (int half = 1; half < POINTS; half *= 2) {
      for (int pair = 0; pair < POINTS / 2; pair++) {
        int within = pair & (half - 1);
        int first = 2 * pair - within;
        butterfly(first, first + half, within << (Integer.numberOfLeadingZeros(half) - 24));
      }
    }
    for (int bin = 0; bin <= POINTS / 2; bin++) {
      unfold(bin, magnitudes);
    }
  }

  private void load(int point) {
    long to = 2 * BYTES * (Integer.reverse(point) >>> 25);
    int even = 2 * point;
    FloatVector.fromArray(SPECIES, frames, even * LANES)
        .mul(taper[even])
        .intoMemorySegment(points, to, ORDER);
    FloatVector.fromArray(SPECIES, frames, (even + 1) * LANES)
        .mul(taper[even + 1])
        .intoMemorySegment(points, to + BYTES, ORDER);
  }

  private void butterfly(int first, int second, int turn) {
    long a = 2 * BYTES * first;
    long b = 2 * BYTES * second;
    var aRe = FloatVector.fromMemorySegment(SPECIES, points, a, ORDER);
    var aIm = FloatVector.fromMemorySegment(SPECIES, points, a + BYTES, ORDER);
    var bRe = FloatVector.fromMemorySegment(SPECIES, points, b, ORDER);
    var bIm = FloatVector.fromMemorySegment(SPECIES, points, b + BYTES, ORDER);
    var cos = FloatVector.broadcast(SPECIES, COS[turn]);
    var sin = FloatVector.broadcast(SPECIES, SIN[turn]);
    var re = bRe.mul(cos).sub(bIm.mul(sin));
    var im = bRe.fma(sin, bIm.mul(cos));
    aRe.add(re).intoMemorySegment(points, a, ORDER);
    aIm.add(im).intoMemorySegment(points, a + BYTES, ORDER);
    aRe.sub(re).intoMemorySegment(points, b, ORDER);
    aIm.sub(im).intoMemorySegment(points, b + BYTES, ORDER);
  }

  /// Separates the transforms of the even and odd samples, and combines them into a bin and its
  /// mirror.
  private void unfold(int bin, float[] magnitudes) {
    long a = 2 * BYTES * bin;
    long b = 2 * BYTES * (-bin & (POINTS - 1));
    var aRe = FloatVector.fromMemorySegment(SPECIES, points, a, ORDER);
    var aIm = FloatVector.fromMemorySegment(SPECIES, points, a + BYTES, ORDER);
    var bRe = FloatVector.fromMemorySegment(SPECIES, points, b, ORDER);
    var bIm = FloatVector.fromMemorySegment(SPECIES, points, b + BYTES, ORDER);
    var cos = FloatVector.broadcast(SPECIES, COS[bin]);
    var sin = FloatVector.broadcast(SPECIES, SIN[bin]);
    var evenRe = aRe.add(bRe);
    var evenIm = aIm.sub(bIm);
    var oddRe = aIm.add(bIm);
    var oddIm = bRe.sub(aRe);
    var turnedRe = oddRe.mul(cos).sub(oddIm.mul(sin));
    var turnedIm = oddRe.fma(sin, oddIm.mul(cos));
    var re = evenRe.add(turnedRe);
    var im = evenIm.add(turnedIm);
    re.fma(re, im.mul(im)).sqrt().intoArray(magnitudes, bin * LANES);
    re = evenRe.sub(turnedRe);
    im = evenIm.sub(turnedIm);
    re.fma(re, im.mul(im)).sqrt().intoArray(magnitudes, (POINTS - bin) * LANES);
  }
}
