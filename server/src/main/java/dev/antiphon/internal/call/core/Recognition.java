package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.Attempt;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.providers.internal.session.EmptyAnswer;
import dev.antiphon.providers.internal.session.Failure;
import org.jspecify.annotations.Nullable;

/// The recognition of one [InputSegment] up to one position, and what it has given so far. Each
/// attempt reads the audio from its start.
final class Recognition {
  /// A streaming recogniser's first words come about this long after speech begins.
  private static final long FIRST_TEXT_MILLIS = 1_000;

  /// One that has none so long after speech has ended is raced.
  private static final long LAST_TEXT_MILLIS = 700;

  /// Up to this length, audio takes a recogniser no extra time, and is cheap to stream again.
  private static final long SHORT_MILLIS = 5_000;

  /// How many times faster than speech a recogniser is taken to be with more.
  private static final long SPEED = 5;

  private static final Failure ENDED_EARLY =
      Failure.of(Failure.Kind.UNREACHABLE, "incomplete", "The recogniser ended before the audio");

  private final Step step;
  private final InputSegment segment;
  private final boolean streams;
  private final Failover failover;

  /// An attempt that follows a failure has yet to reach this much text.
  private int charsBefore;

  private boolean foundNoWords;

  final long startMillis;

  /// Where its audio ends, or [Effect.Recognize#LIVE].
  long to;

  String text = "";
  boolean endpoint;
  boolean done;
  @Nullable Failure failure;

  Recognition(Step step, InputSegment segment, long to, String language, boolean streams) {
    this.step = step;
    this.segment = segment;
    this.to = to;
    this.streams = streams;
    startMillis = step.millis();
    charsBefore = isLive() ? segment.reportedText.length() : 0;
    failover =
        new Failover(
            step, Stage.RECOGNITION, false, attempt -> start(attempt, language), this::accept);
  }

  boolean isLive() {
    return to == Effect.Recognize.LIVE;
  }

  /// Old words heard again would count as new text, and put the turn manager's deadlines off.
  boolean isCatchingUp() {
    return charsBefore > 0;
  }

  private void start(Attempt attempt, String language) {
    long id = attempt.id();
    String itemId = segment.itemId();
    step.run(
        segment.clip != null
            ? new Effect.RecognizeClip(id, attempt.tier(), itemId, language, segment.clip)
            : new Effect.Recognize(id, attempt.tier(), itemId, language, segment.from, to));
  }

  /// The live audio ends here.
  void endAudio(long position) {
    to = position;
    failover.attempts().forEach(attempt -> step.run(new Effect.EndAudio(attempt, position)));
  }

  private void accept(Input.OfAttempt news) {
    switch (news) {
      case Input.Recognized partial when !partial.done() -> revise(partial);
      case Input.Recognized whole when isLive() -> fail(whole.attempt(), ENDED_EARLY);
      case Input.Recognized whole -> finish(whole);
      case Input.Failed(long attempt, Failure cause) -> fail(attempt, cause);
      default -> {}
    }
  }

  private void revise(Input.Recognized partial) {
    if (partial.text().isBlank() && text.isEmpty()) {
      return;
    }
    if (isLive()) {
      failover.settleOn(partial.attempt());
    }
    failover.noteProgress();
    text = partial.text();
    endpoint = partial.endpoint();
    charsBefore = text.length() < charsBefore ? charsBefore : 0;
  }

  private void finish(Input.Recognized whole) {
    if (whole.text().isBlank() && deservesSecondOpinion()) {
      foundNoWords = true;
      boolean askAgain = !failover.redundancy().hasFallback();
      String message = "The recogniser found no words in speech";
      fail(whole.attempt(), Failure.of(Failure.Kind.EMPTY, EmptyAnswer.CODE, message, askAgain));
      return;
    }
    text = whole.text();
    endpoint = whole.endpoint();
    done = true;
    failover.succeed(whole.attempt());
  }

  private boolean deservesSecondOpinion() {
    return !foundNoWords
        && segment.holdsSpeech()
        && !failover.redundancy().equals(Redundancy.NONE)
        && (!streams || segment.durationMillis() <= SHORT_MILLIS);
  }

  private void fail(long attempt, Failure cause) {
    charsBefore = isLive() ? segment.reportedText.length() : 0;
    text = "";
    endpoint = false;
    failover.fail(attempt, cause);
  }

  /// @param speaking whether its audio is speech that is still going on
  void advance(boolean speaking) {
    if (done) {
      return;
    }
    long now = step.millis();
    if (!isLive()) {
      failover.await(now + Math.max(0, segment.durationMillis() - SHORT_MILLIS) / SPEED);
    } else if (text.isEmpty()) {
      failover.await(
          now + (speaking ? FIRST_TEXT_MILLIS : LAST_TEXT_MILLIS - Failover.RACE_MILLIS));
    }
    failover.advance(!isLive());
    noteFailure();
  }

  void giveUp(Failure cause) {
    failover.giveUp(cause);
    noteFailure();
  }

  private void noteFailure() {
    if (failover.failure() != null) {
      done = true;
      endpoint = true;
      failure = foundNoWords ? null : failover.failure();
    }
  }

  void cancel() {
    failover.cancel();
  }
}
