package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNullElse;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.history.SpokenReply;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.providers.internal.session.Failure;
import org.jspecify.annotations.Nullable;

/// One spoken message, from its first text until the client has heard it. A subclass says where the
/// audio comes from; this class follows it through playback.
abstract sealed class Speech permits SynthesizedSpeech, ServiceSpeech {
  /// How long past the pacing clock a client's report of the end is waited for.
  private static final long REPORT_GRACE_MILLIS = 1_000;

  private static final long UNSET = -1;

  final Step step;
  final Attempts attempts;
  final CallEvent.Part part;
  private final AudioFormat format;
  private final Playhead playhead;
  private final SpokenReply reply;

  /// The attempt that has the audio, once there is one.
  long attempt = Attempts.NONE;

  private @Nullable Failure failure;
  private boolean playing;
  private boolean textEnded;
  private boolean stopped;
  private long endPosition = UNSET;
  private long reportDueMillis = UNSET;

  Speech(Step step, Attempts attempts, Playhead playhead, CallEvent.Part part, AudioFormat format) {
    this.step = step;
    this.attempts = attempts;
    this.playhead = playhead;
    this.part = part;
    this.format = format;
    reply = new SpokenReply(part.itemId(), playhead::playedNanos);
  }

  /// Whose failure it is if the audio fails.
  abstract Stage stage();

  /// Whether the text reaches the client with each sentence's audio, and not as it is generated.
  abstract boolean isCaptioned();

  /// Whether the wait is now for audio, and no longer for text.
  abstract boolean hasStarted();

  /// Whether a stall would be the fault of the audio's source.
  abstract boolean awaitsAudio();

  abstract void add(String text);

  /// No text will come for a while.
  void flush() {}

  void advance() {}

  /// No more text will come. Unless it is `whole`, its unfinished last sentence is left unsaid.
  void endText(boolean whole) {
    textEnded = true;
  }

  final boolean isTextEnded() {
    return textEnded;
  }

  final SpokenReply reply() {
    return reply;
  }

  /// Starts playback, once there is something to play.
  final void play() {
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
      case Input.AllSent all -> {
        endPosition = all.positionNanos();
        failure = all.failure();
      }
      default -> {}
    }
  }

  final boolean isAllSent() {
    return endPosition != UNSET || (textEnded && attempt == Attempts.NONE);
  }

  /// Why the audio ended early, if it did.
  final @Nullable Failure failure() {
    return failure;
  }

  /// Ends the attempt at once, with whatever it has sent and the client has not played.
  final void giveUp(Failure cause) {
    failure = cause;
    attempts.end(attempt, cause);
    if (playing) {
      stop(playhead.stop());
    }
  }

  /// Playback was stopped at this position.
  final void stop(long positionNanos) {
    stopped = true;
    reply.stop(positionNanos);
    attempts.cancel(attempt);
  }

  /// Nothing more will be sent. Returns the message as it was heard or, if it plays on, will be.
  Item.Message conclude() {
    attempts.end(attempt, failure);
    return stopped ? reply.heard() : reply.endSending();
  }

  /// After [#conclude]: whether the client has heard all that was sent.
  final boolean isPlayedOut() {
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

  /// For a failure after which no audio is on its way. The first one counts.
  final void fail(Failure cause) {
    failure = requireNonNullElse(failure, cause);
  }
}
