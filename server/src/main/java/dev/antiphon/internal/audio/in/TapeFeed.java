package dev.antiphon.internal.audio.in;

import dev.antiphon.internal.call.Samples;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.ring.Signal;
import org.jspecify.annotations.Nullable;

/// A recogniser's input: one route of audio, read from the tape on the recogniser's own thread.
///
/// Until its end is known it follows the live audio in 100 ms chunks, which cost a provider a
/// quarter of the CPU of 20 ms ones. Any thread may end or abort it.
public final class TapeFeed implements ChunkStream {
  private static final long OPEN = Long.MAX_VALUE;
  public static final AudioFormat FORMAT = AudioFormat.pcm(Samples.RATE);

  private static final int LIVE_SAMPLES = Samples.RATE / 10;
  private static final int MAX_SAMPLES = 10 * Samples.RATE;

  private final Tape tape;
  private final Chunk route;
  private final Signal changed = new Signal();
  private volatile long position;
  private volatile long end;
  private volatile @Nullable StreamException aborted;
  private boolean begun;
  private boolean ended;

  /// With a `to` of [Long#MAX_VALUE], it follows the audio until [#endAt].
  public TapeFeed(Tape tape, Chunk route, long from, long to) {
    this.tape = tape;
    this.route = route;
    position = from;
    end = to;
  }

  public void endAt(long to) {
    end = to;
    changed.wake();
  }

  void published(long upTo) {
    if (upTo - position >= LIVE_SAMPLES) {
      changed.wake();
    }
  }

  @Override
  public @Nullable Chunk next() throws InterruptedException {
    while (true) {
      // In this order: a position published after the turn ended then comes with that end.
      long published = tape.published();
      long to = end;
      StreamException cause = aborted;
      if (ended) {
        return null;
      }
      if (cause != null) {
        throw cause;
      }
      if (to != OPEN || published - position >= LIVE_SAMPLES) {
        return read(Math.min(to == OPEN ? published : to, position + MAX_SAMPLES), to);
      }
      changed.await();
    }
  }

  private Chunk read(long upTo, long to) {
    Chunk chunk = route.audio(FORMAT, tape.read(position, upTo));
    position = upTo;
    ended = upTo == to;
    if (!begun) {
      begun = true;
      chunk = chunk.beginning();
    }
    return ended ? chunk.ending() : chunk;
  }

  @Override
  public void abort(StreamException cause) {
    aborted = cause;
    changed.wake();
  }
}
