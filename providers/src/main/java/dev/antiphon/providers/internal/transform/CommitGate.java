package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.Chunk;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/// Holds the output of one push-to-talk turn until it is committed. Each turn has its own gate and
/// routes, so nothing written for one turn can reach another, whatever their ids.
///
/// **When full.** It holds exactly two minutes of the response's audio, in no more bytes than 24
/// kHz PCM would take, and 32 MiB in all. Past that it drops the turn as [#reject] does.
public final class CommitGate {
  private static final long MAX_SPEECH_TICKS = 120 * AudioTime.TICKS_PER_SECOND;
  private static final long MAX_SPEECH_BYTES = 120 * 24_000 * 2;
  private static final long MAX_BYTES = 32 << 20;
  private static final int CHUNK_OVERHEAD_BYTES = 128;
  private static final Chunk.Failure TOO_MUCH_SPEECH =
      new Chunk.Failure(
          "More than 2 minutes of audio came before the turn's end", "retention_limit", false);
  private static final Chunk.Failure TOO_MANY_BYTES =
      new Chunk.Failure(
          "More than 32 MiB of output came before the turn's end", "retention_limit", false);

  private enum State {
    HOLDING,
    COMMITTED,
    DROPPED
  }

  private record Held(OutputRoute route, Chunk chunk) {}

  private final Publisher publisher;
  private final List<OutputRoute> routes = new ArrayList<>();
  private final Deque<Held> held = new ArrayDeque<>();
  private final OutputRoute response;
  private State state = State.HOLDING;
  private long speechTicks;
  private long speechBytes;
  private long bytes;

  CommitGate(Publisher publisher) {
    this.publisher = publisher;
    response = adopt(publisher.response());
  }

  /// The turn's one response. An interruption before the commit drops the whole turn, and still
  /// gives this an interrupted EOS, unless [#discard] came first.
  public OutputRoute response() {
    return response;
  }

  public OutputRoute transcript(String id) {
    return adopt(publisher.transcript(id));
  }

  public OutputRoute history(String id) {
    return adopt(publisher.history(id));
  }

  public boolean isHolding() {
    return state == State.HOLDING;
  }

  public boolean isDropped() {
    return state == State.DROPPED;
  }

  /// Whether the turn was dropped because it did not fit.
  public boolean hasOverflowed() {
    return hasTooMuchSpeech() || bytes > MAX_BYTES;
  }

  private boolean hasTooMuchSpeech() {
    return speechTicks > MAX_SPEECH_TICKS || speechBytes > MAX_SPEECH_BYTES;
  }

  /// Publishes what is held, in its order. From now on the turn's routes publish at once.
  public void commit() {
    if (isHolding()) {
      state = State.COMMITTED;
      for (Held next = held.poll(); next != null; next = held.poll()) {
        next.route().publish(next.chunk());
      }
    }
  }

  /// Drops a turn that is not committed, and whatever is written to it later. Nothing is seen.
  public void discard() {
    if (isHolding()) {
      state = State.DROPPED;
      held.clear();
      routes.forEach(OutputRoute::drop);
    }
  }

  /// Drops a turn that is not committed. All that is seen is one error EOS for its response.
  public void reject(Chunk.Failure cause) {
    if (isHolding()) {
      discard();
      response.report(cause);
    }
  }

  void hold(OutputRoute route, Chunk chunk) {
    held.add(new Held(route, chunk));
    bytes += CHUNK_OVERHEAD_BYTES;
    if (chunk.part() instanceof Chunk.Text text) {
      bytes += 2L * text.text().length();
    } else if (chunk.part() instanceof Chunk.Audio audio) {
      bytes += audio.bytes().length;
      if (route.isResponse()) {
        speechTicks += AudioTime.ticks(audio);
        speechBytes += audio.bytes().length;
      }
    }
    if (hasTooMuchSpeech()) {
      reject(TOO_MUCH_SPEECH);
    } else if (bytes > MAX_BYTES) {
      reject(TOO_MANY_BYTES);
    }
  }

  private OutputRoute adopt(OutputRoute route) {
    route.holdBehind(this);
    routes.add(route);
    if (isDropped()) {
      route.drop();
    }
    return route;
  }
}
