package dev.antiphon.turns;

import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.internal.codec.PcmSink;
import dev.antiphon.media.internal.codec.Resampler;
import dev.antiphon.providers.testing.LocalModels;
import java.io.ByteArrayOutputStream;
import java.util.Random;
import java.util.stream.IntStream;

/// Something that a caller says or does, as 24 kHz samples.
///
/// Its first and last samples are the first and last that come within 40 dB of its peak. No voice
/// detector has a say in that.
final class Sound {
  static final int RATE = 24_000;
  static final int SAMPLES_PER_MILLI = RATE / 1000;

  final String words;
  final short[] samples;
  final int first;
  final int last;

  Sound(String words, short[] samples) {
    this.words = words;
    this.samples = samples;
    int peak = IntStream.range(0, samples.length).map(i -> Math.abs(samples[i])).max().orElse(0);
    int[] audible =
        IntStream.range(0, samples.length)
            .filter(i -> Math.abs(samples[i]) >= peak / 100)
            .toArray();
    first = audible[0];
    last = audible[audible.length - 1];
  }

  /// The words in the local voice, one caller's at a time, since a busy voice refuses work.
  static synchronized Sound spoken(String words) throws InterruptedException {
    return new Sound(words, LocalModels.speak(words, RATE));
  }

  /// Loud white noise that dies away, like a cough or a dropped tray.
  static Sound burst(int millis, long seed) {
    var random = new Random(seed);
    var samples = new short[millis * SAMPLES_PER_MILLI];
    for (int i = 0; i < samples.length; i++) {
      samples[i] = (short) (random.nextInt(-16_000, 16_000) * (1 - 0.8 * i / samples.length));
    }
    return new Sound("", samples);
  }

  /// This sound backwards: the voice detector takes it for speech, and it has no words.
  Sound reversed() {
    var backwards = new short[samples.length];
    for (int i = 0; i < samples.length; i++) {
      backwards[i] = samples[samples.length - 1 - i];
    }
    return new Sound("", backwards);
  }

  /// The longest stretch between its first and last samples that is 40 dB under its peak.
  int longestPauseMillis() {
    int peak = IntStream.range(first, last).map(i -> Math.abs(samples[i])).max().orElse(0);
    int longest = 0;
    for (int i = first, quiet = 0; i < last; i++) {
      quiet = Math.abs(samples[i]) < peak / 100 ? quiet + 1 : 0;
      longest = Math.max(longest, quiet);
    }
    return longest / SAMPLES_PER_MILLI;
  }

  Sound scaled(double gain) {
    return new Sound(words, scale(samples, gain));
  }

  static short[] scale(short[] samples, double gain) {
    var scaled = new short[samples.length];
    for (int i = 0; i < samples.length; i++) {
      scaled[i] = (short) (samples[i] * gain);
    }
    return scaled;
  }

  byte[] bytes() {
    return Pcm.toBytes(samples, 0, samples.length);
  }

  static short[] resample(short[] samples, int fromRate, int toRate) throws InterruptedException {
    var bytes = new ByteArrayOutputStream();
    PcmSink out = (some, offset, count) -> bytes.writeBytes(Pcm.toBytes(some, offset, count));
    var resampler = new Resampler(fromRate, toRate);
    resampler.process(samples, 0, samples.length, out);
    resampler.flush(out);
    return Pcm.toSamples(bytes.toByteArray());
  }
}
