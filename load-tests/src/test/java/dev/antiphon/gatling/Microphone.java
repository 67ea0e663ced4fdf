package dev.antiphon.gatling;

import dev.antiphon.media.internal.codec.AudioFiles;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.testing.ScriptedSpeech;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;

/// One remark and then silence for ever, as append events on a fixed schedule.
final class Microphone {
  private static final int FRAME_MILLIS = 20;
  private static final int FRAME_SAMPLES = ScriptedSpeech.RATE * FRAME_MILLIS / 1000;
  private static final List<String> REMARK = remark();
  private static final String SILENCE = append(new short[FRAME_SAMPLES]);

  private final long start = System.nanoTime();
  private int sent;

  private static List<String> remark() {
    try {
      short[] speech = AudioFiles.read(ScriptedSpeech.hello(), ScriptedSpeech.RATE);
      return IntStream.iterate(0, at -> at < speech.length, at -> at + FRAME_SAMPLES)
          .mapToObj(at -> append(Arrays.copyOfRange(speech, at, at + FRAME_SAMPLES)))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String append(short[] frame) {
    String audio = Base64.getEncoder().encodeToString(Pcm.toBytes(frame, 0, frame.length));
    return "{\"type\":\"input_audio_buffer.append\",\"audio\":\"" + audio + "\"}";
  }

  /// How long the remark takes.
  static Duration remarkLength() {
    return Duration.ofMillis((long) REMARK.size() * FRAME_MILLIS);
  }

  String next() {
    int frame = sent++;
    return frame < REMARK.size() ? REMARK.get(frame) : SILENCE;
  }

  /// By the clock, whatever has been sent: a late sender does not hide a wait.
  Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  Duration untilNext() {
    Duration left = Duration.ofMillis((sent + 1L) * FRAME_MILLIS).minus(elapsed());
    return left.isNegative() ? Duration.ZERO : left;
  }
}
