package dev.antiphon.internal.call;

import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.ring.FramePool;
import dev.antiphon.media.internal.ring.Signal;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/// Plays a call's utterances one after another, and is the call thread's handle on what is heard.
///
/// **Threads.** The public methods are the call thread's. The playback thread pulls each
/// utterance's audio only as fast as the writer makes room for it.
public final class Playback {
  private final Outbox outbox;
  private final Pacer pacer;
  private final OpusCodec opus;
  private final FramePool frames;
  private final Signal arrived = new Signal();

  /// One slot is enough: an utterance starts only when the last was all sent, or was stopped.
  private final AtomicReference<@Nullable Queued> next = new AtomicReference<>();

  private record Queued(Utterance utterance, int epoch) {}

  Playback(Outbox outbox, Pacer pacer, OpusCodec opus, FramePool frames) {
    this.outbox = outbox;
    this.pacer = pacer;
    this.opus = opus;
    this.frames = frames;
  }

  public void play(Utterance utterance) {
    next.set(new Queued(utterance, pacer.epoch.current()));
    arrived.wake();
  }

  /// How much audio the client has played since the call began, by the pacing clock.
  public long playedNanos() {
    return pacer.playedNanos();
  }

  /// Whether the client has audio left to play, or is being held.
  public boolean isBusy() {
    return pacer.isPaused() || pacer.playedNanos() < pacer.sentNanos();
  }

  /// Whether the clock stands still, because the client has been told to fall silent.
  public boolean isFrozen() {
    return pacer.isPaused() && outbox.clientPausesAtOnce();
  }

  public void pause(boolean hold) {
    if (hold != pacer.isPaused()) {
      pacer.pause(hold, outbox.clientPausesAtOnce());
      outbox.post(new CallEvent.PlaybackPaused(hold));
    }
  }

  /// Drops all unsent audio; none of it follows any event posted from now on. The caller also ends
  /// the utterance's stream. Returns the position at which playback stopped.
  public long stop() {
    long position = pacer.stop();
    outbox.post(new CallEvent.PlaybackCleared());
    return position;
  }

  void run() throws InterruptedException {
    try (var framer = new Framer(outbox, pacer.epoch, opus, frames)) {
      while (true) {
        Queued queued = next.getAndSet(null);
        if (queued == null) {
          arrived.await();
        } else {
          framer.play(queued.utterance(), queued.epoch());
        }
      }
    }
  }
}
