package dev.antiphon.internal.call;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Follows one spoken message from its first frame until the client has heard it. Call thread only.
public final class Delivery implements Utterance.Progress {
  /// How long past the pacing clock a client's report of the end is waited for.
  private static final long REPORT_GRACE_MILLIS = 1_000;

  private static final long UNSET = -1;

  private final CallEvent.Part part;
  private final Playback playback;
  private final Runnable onSentence;
  private final SpokenReply reply;
  private @Nullable ChunkStream audio;
  private @Nullable RuntimeException failure;
  private boolean stopped;
  private long endPosition = UNSET;
  private long reportDueMillis = UNSET;

  Delivery(CallEvent.Part part, Playback playback, Runnable onSentence) {
    this.part = part;
    this.playback = playback;
    this.onSentence = onSentence;
    reply = new SpokenReply(part.itemId(), playback::playedNanos);
  }

  public CallEvent.Part part() {
    return part;
  }

  public SpokenReply reply() {
    return reply;
  }

  /// Starts the audio; see [Utterance].
  public void play(ChunkStream stream, AudioFormat format, Supplier<@Nullable String> captions) {
    audio = stream;
    playback.play(new Utterance(part, format, stream, captions, this));
  }

  public boolean hasStarted() {
    return audio != null;
  }

  public boolean isAllSent() {
    return endPosition != UNSET;
  }

  /// Why the audio ended early, if it did.
  public @Nullable RuntimeException failure() {
    return failure;
  }

  @Override
  public void sentenceBegan(long positionNanos) {
    if (!stopped) {
      reply.sentenceBegan(positionNanos);
      onSentence.run();
    }
  }

  @Override
  public void sentenceSent(long positionNanos) {
    if (!stopped) {
      reply.sentenceSent(positionNanos);
    }
  }

  @Override
  public void allSent(long positionNanos, @Nullable RuntimeException cause) {
    endPosition = positionNanos;
    failure = cause;
  }

  /// Playback was stopped at this position.
  public void stop(long positionNanos) {
    stopped = true;
    reply.stop(positionNanos);
    if (audio != null) {
      audio.abort(Chunk.Failure.INTERRUPTED.toException());
    }
  }

  /// When the client will have heard all that was sent, or `nowMillis` if it has.
  public long playOut(long nowMillis) {
    long leftNanos = stopped ? 0 : endPosition - playback.playedNanos();
    if (leftNanos > 0) {
      long leftMillis = Math.ceilDiv(leftNanos, 1_000_000);
      // A frozen clock moves again at the resume, which brings a pass of its own.
      return playback.isFrozen() ? Pipeline.NO_DEADLINE : nowMillis + leftMillis;
    }
    if (!stopped && endPosition != UNSET && reply.clientIsBefore(endPosition)) {
      if (reportDueMillis == UNSET || playback.isFrozen()) {
        reportDueMillis = nowMillis + REPORT_GRACE_MILLIS;
      }
      if (nowMillis < reportDueMillis) {
        return reportDueMillis;
      }
    }
    reply.playOut(endPosition == UNSET ? playback.playedNanos() : endPosition);
    return nowMillis;
  }
}
