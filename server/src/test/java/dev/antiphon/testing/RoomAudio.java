package dev.antiphon.testing;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.internal.codec.PcmSink;
import dev.antiphon.media.testing.Prerequisites;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.NullMarked;

/// Mixes what a microphone picks up in a room, at 16 kHz. A sound's level is its RMS in dBFS.
@NullMarked
public final class RoomAudio {
  public static final int RATE = 16_000;
  public static final int PER_MILLI = RATE / 1000;

  private final double[] mix;

  public RoomAudio(int millis) {
    mix = new double[millis * PER_MILLI];
  }

  /// A recording of a person, from the outside data, or `hello` in the local voice.
  public static short[] recording(String name) throws IOException, InterruptedException {
    Path file =
        name.equals("hello")
            ? ScriptedSpeech.hello()
            : Prerequisites.outsideData("speech/" + name + ".wav");
    return decode(Files.readAllBytes(file), AudioFormat.of(AudioFormat.Encoding.WAV), RATE);
  }

  /// Thirteen seconds of a person reading aloud.
  public static List<short[]> programme() throws IOException, InterruptedException {
    return List.of(recording("austen-0870"), recording("austen-0880"), recording("austen-0930"));
  }

  public RoomAudio say(int atMillis, short[] sound, double level) {
    double power = 0;
    for (short sample : sound) {
      power += (double) sample * sample / sound.length;
    }
    double gain = 32768 * Math.pow(10, level / 20) / Math.sqrt(power);
    int at = atMillis * PER_MILLI;
    for (int i = Math.max(0, -at); i < sound.length && at + i < mix.length; i++) {
      mix[at + i] += gain * sound[i];
    }
    return this;
  }

  /// Plays these sounds in turn, over and over, until the end.
  public RoomAudio television(int fromMillis, List<short[]> sounds, double level, int gapMillis) {
    for (int i = 0, at = fromMillis; at * PER_MILLI < mix.length; i++) {
      short[] sound = sounds.get(i % sounds.size());
      say(at, sound, level);
      at += sound.length / PER_MILLI + gapMillis;
    }
    return this;
  }

  public short[] samples() {
    var samples = new short[mix.length];
    for (int i = 0; i < mix.length; i++) {
      samples[i] = (short) Math.clamp(Math.round(mix[i]), Short.MIN_VALUE, Short.MAX_VALUE);
    }
    return samples;
  }

  /// As PCM of another rate.
  public byte[] pcm(int rate) throws InterruptedException {
    short[] samples = decode(Pcm.toBytes(samples(), 0, mix.length), AudioFormat.pcm(RATE), rate);
    return Pcm.toBytes(samples, 0, samples.length);
  }

  /// As it is after a telephone line: 8 kHz mu-law.
  public short[] overTelephone() throws InterruptedException {
    byte[] codes = SimulatedTwilioStream.muLaw(pcm(8_000));
    return Arrays.copyOf(decode(codes, AudioFormat.parse("audio/pcmu"), RATE), mix.length);
  }

  private static short[] decode(byte[] bytes, AudioFormat format, int rate)
      throws InterruptedException {
    var pcm = new ByteArrayOutputStream();
    PcmSink sink = (samples, from, count) -> pcm.writeBytes(Pcm.toBytes(samples, from, count));
    try (var decoder = AudioDecoder.open(format, rate)) {
      decoder.decode(bytes, 0, bytes.length, sink);
      decoder.finish(sink);
    }
    return Pcm.toSamples(pcm.toByteArray());
  }
}
