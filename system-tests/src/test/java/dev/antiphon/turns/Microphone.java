package dev.antiphon.turns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.testing.Background;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/// Sends 20 ms of audio every 20 ms, each frame once its last sample has been captured.
///
/// **Threads.** One of its own sends; any other gives it sounds.
final class Microphone implements AutoCloseable {
  private static final int FRAME_SAMPLES = 20 * Sound.SAMPLES_PER_MILLI;
  private static final int LONGEST_CALL_SAMPLES = 180 * Sound.RATE;

  /// When a sound's first and last samples reach the microphone, by [System#nanoTime].
  record Span(long firstNanos, long lastNanos) {}

  @SuppressWarnings("ArrayRecordComponent") // Nobody changes or compares the samples.
  private record Placed(int position, short[] samples) {}

  private final Consumer<byte[]> send;
  private final long startNanos = System.nanoTime();
  private final List<Placed> placed = new ArrayList<>();
  private final Thread thread;
  private int sent;
  private int soundsEnd;
  private int echoEnd;
  private volatile boolean open = true;

  Microphone(Consumer<byte[]> send) {
    this.send = send;
    thread = Thread.ofVirtual().start(this::run);
  }

  /// Says it this long after now, or after the last sample of the sound before it.
  synchronized Span say(int afterMillis, Sound sound) {
    int audibleFrom = Math.max(captured(), soundsEnd) + afterMillis * Sound.SAMPLES_PER_MILLI;
    int position = Math.max(captured(), audibleFrom - sound.first);
    placed.add(new Placed(position, sound.samples));
    soundsEnd = position + sound.last;
    return new Span(nanosAt(position + sound.first), nanosAt(soundsEnd));
  }

  /// Picks up a speaker's audio this long after the speaker plays it.
  synchronized void echo(int afterMillis, short[] samples) {
    int position = Math.max(echoEnd, captured() + afterMillis * Sound.SAMPLES_PER_MILLI);
    placed.add(new Placed(position, samples));
    echoEnd = position + samples.length;
  }

  /// Returns once every sound so far, and this much silence, has been sent.
  synchronized void finish(int silenceMillis) throws InterruptedException {
    int end =
        Math.max(sent, Math.max(soundsEnd, echoEnd)) + silenceMillis * Sound.SAMPLES_PER_MILLI;
    long deadline = Background.deadline();
    while (sent < end) {
      assertThat(open && System.nanoTime() < deadline).as("The microphone is sending").isTrue();
      wait(1_000);
    }
  }

  private int captured() {
    long micros = (System.nanoTime() - startNanos) / 1000;
    return Math.max(sent, (int) (micros * Sound.SAMPLES_PER_MILLI / 1000));
  }

  private long nanosAt(int position) {
    return startNanos + position * 1_000_000L / Sound.SAMPLES_PER_MILLI;
  }

  private void run() {
    try {
      for (int end = FRAME_SAMPLES; open && end < LONGEST_CALL_SAMPLES; end += FRAME_SAMPLES) {
        TimeUnit.NANOSECONDS.sleep(nanosAt(end) - System.nanoTime());
        send.accept(nextFrame());
      }
    } catch (InterruptedException _) {
      // Closed.
    } finally {
      open = false;
    }
  }

  private synchronized byte[] nextFrame() {
    var frame = new short[FRAME_SAMPLES];
    for (Placed sound : placed) {
      int offset = sent - sound.position;
      int end = Math.min(FRAME_SAMPLES, sound.samples.length - offset);
      for (int i = Math.max(0, -offset); i < end; i++) {
        frame[i] += sound.samples[offset + i];
      }
    }
    sent += FRAME_SAMPLES;
    placed.removeIf(sound -> sound.position + sound.samples.length <= sent);
    notifyAll();
    return Pcm.toBytes(frame, 0, FRAME_SAMPLES);
  }

  @Override
  public void close() throws InterruptedException {
    open = false;
    thread.join(Background.PATIENCE);
  }
}
