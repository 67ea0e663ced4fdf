package dev.antiphon.internal.dialect.xiaozhi;

import dev.antiphon.media.internal.pacing.PlayoutClock;
import dev.antiphon.media.internal.ring.Frame;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;

/// Takes a device into and out of its speaking state without losing audio. Only the writer uses it.
///
/// The device acknowledges nothing, so the writer waits by the clock: [#START_GAP] before a reply,
/// and at most the lead and a packet after it. Synthesis goes on meanwhile.
final class SpeakingState {
  /// The device clears its queue shortly after `tts start`, and would drop packets sent sooner.
  private static final Duration START_GAP = Duration.ofMillis(120);

  /// The device plays a little behind our clock.
  private static final Duration END_GAP = Duration.ofMillis(DeviceWriter.PACKET_MILLIS);

  private final DeviceWriter out;
  private final PlayoutClock clock = new PlayoutClock();
  private long unflushedNanos;
  private boolean speaking;

  SpeakingState(DeviceWriter out) {
    this.out = out;
  }

  boolean isSpeaking() {
    return speaking;
  }

  void start() throws IOException {
    if (!speaking) {
      speaking = true;
      out.tts("start");
      flush();
      sleep(START_GAP);
      clock.clear(System.nanoTime());
    }
  }

  void play(Frame packet) throws IOException {
    start();
    unflushedNanos += packet.micros() * 1000L;
    out.audio(packet);
  }

  /// Waits until what was sent has played. Older firmware drops it at `tts stop`, and all firmware
  /// at the next `tts start`.
  void playOut() throws IOException {
    flush();
    long leftNanos = clock.lead(System.nanoTime());
    if (speaking && leftNanos > 0) {
      sleep(END_GAP.plusNanos(leftNanos));
    }
  }

  void stop() throws IOException {
    speaking = false;
    out.tts("stop");
  }

  /// Audio can start to play only once it has left.
  void flush() throws IOException {
    out.flush();
    clock.send(unflushedNanos, System.nanoTime());
    unflushedNanos = 0;
  }

  private static void sleep(Duration time) throws IOException {
    try {
      Thread.sleep(time);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("The call has ended");
    }
  }
}
