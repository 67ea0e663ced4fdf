package dev.antiphon.providers.testing.doubao;

import io.github.jaredmdobson.concentus.OpusApplication;
import io.github.jaredmdobson.concentus.OpusDecoder;
import io.github.jaredmdobson.concentus.OpusEncoder;
import io.github.jaredmdobson.concentus.OpusException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/// Numbered tones, which stand for speech in both directions and tell whose audio a sample is.
///
/// Tone `n` is 300 + 50 × (`n` mod 64) Hz, so it repeats every 20 ms and survives resampling, Opus
/// and the telephone band.
public final class Tones {
  public static final int COUNT = 64;
  public static final int SILENCE = -1;

  private static final int AMPLITUDE = 8000;
  private static final int LOUD = 300;
  private static final Map<Integer, byte[]> PACKETS = new ConcurrentHashMap<>();

  private Tones() {}

  /// Mono samples of a tone, or of [#SILENCE].
  public static short[] samples(int tone, int rate, int millis) {
    var samples = new short[(int) ((long) rate * millis / 1000)];
    for (int i = 0; tone != SILENCE && i < samples.length; i++) {
      samples[i] = (short) (AMPLITUDE * Math.sin(step(tone, rate) * i));
    }
    return samples;
  }

  /// The same as 16-bit little-endian bytes.
  public static byte[] pcm(int tone, int rate, int millis) {
    short[] samples = samples(tone, rate, millis);
    var bytes = ByteBuffer.allocate(2 * samples.length).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asShortBuffer().put(samples);
    return bytes.array();
  }

  /// A 20 ms mono Opus packet that can be repeated for as long as the tone should last.
  public static byte[] opus(int tone) {
    return PACKETS.computeIfAbsent(tone % COUNT, Tones::encode).clone();
  }

  /// The strongest tone in at least 20 ms of mono audio, or [#SILENCE].
  public static int of(short[] samples, int rate) {
    return strongest(samples, 0, samples.length, rate);
  }

  /// The tone of one Opus packet, or [#SILENCE].
  public static int ofOpus(byte[] packet) {
    try {
      var decoder = new OpusDecoder(16_000, 1);
      var samples = new short[1920];
      decoder.decode(packet, 0, packet.length, samples, 0, samples.length, false);
      int count = decoder.decode(packet, 0, packet.length, samples, 0, samples.length, false);
      return strongest(samples, 0, count, 16_000);
    } catch (OpusException e) {
      throw new IllegalArgumentException("Not an Opus packet", e);
    }
  }

  /// The tones in 16-bit little-endian mono audio, in order, without silence or repeats. A tone
  /// counts once it fills two 20 ms windows in a row.
  public static List<Integer> in(byte[] pcm, int rate) {
    var samples = new short[pcm.length / 2];
    ByteBuffer.wrap(pcm).order(ByteOrder.LITTLE_ENDIAN).asShortBuffer().get(samples);
    var tones = new ArrayList<Integer>();
    int window = rate / 50;
    int previous = SILENCE;
    for (int at = 0; at + window <= samples.length; at += window) {
      int tone = strongest(samples, at, at + window, rate);
      if (tone == previous && tone != SILENCE && (tones.isEmpty() || tones.getLast() != tone)) {
        tones.add(tone);
      }
      previous = tone;
    }
    return tones;
  }

  static boolean isLoud(short[] samples, int from, int to) {
    long energy = 0;
    for (int i = from; i < to; i++) {
      energy += (long) samples[i] * samples[i];
    }
    return energy > (long) LOUD * LOUD * (to - from);
  }

  /// Goertzel's filter, once for each tone.
  static int strongest(short[] samples, int from, int to, int rate) {
    if (!isLoud(samples, from, to)) {
      return SILENCE;
    }
    int best = SILENCE;
    double most = 0;
    for (int tone = 0; tone < COUNT; tone++) {
      double coefficient = 2 * Math.cos(step(tone, rate));
      double last = 0;
      double before = 0;
      for (int i = from; i < to; i++) {
        double next = samples[i] + coefficient * last - before;
        before = last;
        last = next;
      }
      double power = last * last + before * before - coefficient * last * before;
      if (power > most) {
        most = power;
        best = tone;
      }
    }
    return best;
  }

  private static double step(int tone, int rate) {
    return 2 * Math.PI * (300 + 50 * (tone % COUNT)) / rate;
  }

  private static byte[] encode(int tone) {
    try {
      var encoder =
          new OpusEncoder(48_000, 1, OpusApplication.OPUS_APPLICATION_RESTRICTED_LOWDELAY);
      encoder.setBitrate(32_000);
      encoder.setUseVBR(false);
      encoder.setPredictionDisabled(true);
      short[] frame = samples(tone, 48_000, 20);
      var packet = new byte[254];
      int size = 0;
      for (int settling = 0; settling < 4; settling++) {
        size = encoder.encode(frame, 0, frame.length, packet, 0, packet.length);
      }
      return Arrays.copyOf(packet, size);
    } catch (OpusException e) {
      throw new IllegalStateException(e);
    }
  }
}
