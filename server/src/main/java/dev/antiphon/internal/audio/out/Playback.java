package dev.antiphon.internal.audio.out;

import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.ring.FramePool;
import dev.antiphon.media.internal.ring.Signal;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/// Plays a call's utterances one after another, and is the call thread's handle on what is heard.
///
/// **Threads.** The playback thread runs [#run], and pulls each utterance's audio only as fast as
/// the writer makes room for it. The other methods are the call thread's.
public final class Playback {
  private final Outbox outbox;
  private final Pacer pacer;
  private final OpusCodec opus;
  private final FramePool frames;
  private final Signal arrived = new Signal();

  /// One slot is enough: an utterance starts only when the last was all sent, or was stopped.
  private final AtomicReference<@Nullable Queued> next = new AtomicReference<>();

  private record Queued(Utterance utterance, int epoch) {}

  public Playback(Outbox outbox, OpusCodec opus, FramePool frames) {
    this.outbox = outbox;
    this.opus = opus;
    this.frames = frames;
    pacer = outbox.pacer;
  }

  public void play(Utterance utterance) {
    next.set(new Queued(utterance, pacer.epoch.current()));
    arrived.wake();
  }

  /// How much audio the client has played since the call began, by the pacing clock.
  public long playedNanos() {
    return pacer.playedNanos();
  }

  public long sentNanos() {
    return pacer.sentNanos();
  }

  /// The writer sees the change with its next event.
  public void pause(boolean hold) {
    pacer.pause(hold, outbox.clientPausesAtOnce());
  }

  /// Drops all unsent audio; none of it follows any event posted from now on. The caller also ends
  /// the utterance's stream.
  public void stop() {
    pacer.stop();
  }

  public void run() throws InterruptedException {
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
