package dev.antiphon.bench;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.FrameEncoder;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import java.util.SplittableRandom;

/// A stand-in for speech: a gliding pitch with harmonics, in syllables, over a little noise. Codecs
/// take short cuts on silence and on a steady tone.
final class SyntheticSpeech {
  /// A power of two, so that benchmarks can cycle through the frames with a mask.
  static final int FRAMES = 64;

  private SyntheticSpeech() {}

  /// [#FRAMES] consecutive frames of 20 ms.
  static short[][] frames(int rate) {
    var random = new SplittableRandom(1);
    var frames = new short[FRAMES][rate / 50];
    double phase = 0;
    int position = 0;
    for (short[] frame : frames) {
      for (int i = 0; i < frame.length; i++) {
        double seconds = (double) position++ / rate;
        phase += 2 * Math.PI * (140 + 30 * Math.sin(5 * seconds)) / rate;
        double voice = 0;
        for (int harmonic = 1; harmonic <= 20; harmonic++) {
          voice += Math.sin(harmonic * phase) / harmonic;
        }
        double loudness = 3_000 * (1.2 + Math.sin(25 * seconds));
        frame[i] = (short) (loudness * voice + 100 * random.nextGaussian());
      }
    }
    return frames;
  }

  /// The same frames as a client would send them.
  static byte[][] packets(AudioFormat format, OpusCodec opus) {
    var packets = new byte[FRAMES][];
    try (var pool = new FramePool(1);
        var encoder = FrameEncoder.open(format, opus)) {
      short[][] frames = frames(encoder.rate());
      Frame frame = pool.acquire();
      for (int i = 0; i < FRAMES; i++) {
        encoder.encode(frames[i], frames[i].length, frame);
        packets[i] = new byte[frame.length()];
        frame.copyTo(packets[i], 0);
      }
      frame.release();
    }
    return packets;
  }
}
