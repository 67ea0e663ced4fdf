package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNullElse;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.history.SpokenReply;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.providers.internal.session.Failure;
import org.jspecify.annotations.Nullable;

/// One spoken message, from its first text until the client has heard it. Its audio is an
/// attempt's: a [ReplySynthesis]'s, or a [ServiceReply]'s.
final class Speech {
  /// How long past the pacing clock a client's report of the end is waited for.
  private static final long REPORT_GRACE_MILLIS = 1_000;

  private static final long UNSET = -1;

  private final Step step;
  private final Playhead playhead;
  private final Stage source;
  private final CallEvent.Part part;
  private final AudioFormat format;
  private final SpokenReply reply;
  private long attempt = Attempts.NONE;
  private @Nullable Failure failure;
  private boolean playing;
  private boolean stopped;
  private long endPosition = UNSET;
  private long reportDueMillis = UNSET;

  /// @param source the stage that makes the audio
  Speech(Step step, Stage source, CallEvent.Part part, AudioFormat format) {
    this.step = step;
    this.source = source;
    this.part = part;
    this.format = format;
    playhead = step.playhead();
    reply = new SpokenReply(part.itemId(), playhead::playedNanos);
  }

  Stage source() {
    return source;
  }

  SpokenReply reply() {
    return reply;
  }

  /// Whether its text comes first, and reaches the client with each sentence's audio. A service
  /// makes both together, and its text is sent as it comes.
  boolean isSynthesized() {
    return source == Stage.SYNTHESIS;
  }

  /// Whether the source owes audio, and is not waiting for text.
  boolean awaitsAudio() {
    return !isSynthesized() || reply.hasUnsentSentences();
  }

  void takeAudioFrom(long audioAttempt) {
    attempt = audioAttempt;
  }

  /// Starts playback, once there is something to play.
  void play() {
    if (!playing && attempt != Attempts.NONE && failure == null) {
      playing = true;
      step.run(new Effect.Play(attempt, part, format));
    }
  }

  /// Takes the attempt's news of playback.
  void accept(Input.OfAttempt news) {
    switch (news) {
      case Input.SentenceBegan began -> reply.sentenceBegan(began.positionNanos());
      case Input.SentenceSent sent -> reply.sentenceSent(sent.positionNanos());
      case Input.SendingEnded ended -> {
        endPosition = ended.positionNanos();
        if (ended.failure() != null) {
          fail(ended.failure());
        }
      }
      default -> {}
    }
  }

  /// For after the text has ended.
  boolean hasSendingEnded() {
    return endPosition != UNSET || attempt == Attempts.NONE;
  }

  /// Why the audio ended early, if it did.
  @Nullable Failure failure() {
    return failure;
  }

  /// Ends the attempt, and lets what it has sent play on. The first failure counts.
  void fail(Failure cause) {
    failure = requireNonNullElse(failure, cause);
    step.attempts().end(attempt, cause);
  }

  /// Ends the attempt, and drops what it has sent and the client has not played.
  void giveUp(Failure cause) {
    fail(cause);
    if (playing) {
      stop(playhead.stop());
    }
  }

  /// Playback was stopped at this position.
  void stop(long positionNanos) {
    stopped = true;
    reply.stop(positionNanos);
    step.attempts().cancel(attempt);
  }

  /// Nothing more will be sent. Returns the message as it was heard or, if it plays on, will be.
  Item.Message conclude() {
    Item.Message item = stopped ? reply.heard() : reply.endSending();
    String tail = reply.unspokenTail(); // No caption has carried it.
    if (isSynthesized() && item.status() == Item.Status.COMPLETED && !tail.isEmpty()) {
      step.send(new CallEvent.MessageDelta(part, tail));
    }
    return item;
  }

  /// After [#conclude]: whether the client has heard all that was sent.
  boolean isPlayedOut() {
    if (!stopped && endPosition != UNSET) {
      long leftNanos = endPosition - playhead.playedNanos();
      if (leftNanos > 0) {
        playhead.wakeAfter(leftNanos);
        return false;
      }
      if (reply.clientIsBefore(endPosition) && !isReportOverdue()) {
        return false;
      }
    }
    reply.playOut(endPosition == UNSET ? playhead.playedNanos() : endPosition);
    return true;
  }

  private boolean isReportOverdue() {
    if (reportDueMillis == UNSET || playhead.isFrozen()) {
      reportDueMillis = step.millis() + REPORT_GRACE_MILLIS;
    }
    return step.isDue(reportDueMillis);
  }
}
