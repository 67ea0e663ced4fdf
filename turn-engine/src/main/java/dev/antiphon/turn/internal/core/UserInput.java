package dev.antiphon.turn.internal.core;

import static dev.antiphon.turn.internal.core.Timers.NEVER;

import dev.antiphon.turn.TurnDecision.Reason;
import org.jspecify.annotations.Nullable;

/// One input, from its first sound until it is committed or discarded.
final class UserInput {
  final long id;
  final long openedMillis;
  final VoiceActivity voice;
  final InputText transcript;
  final Classification classification;

  /// It may be an echo of any reply that was still playing at this time.
  final long echoFromMillis;

  /// Set if it began over the assistant's voice, and then never cleared.
  @Nullable Overlap overlap;

  /// Whether an answer was on its way during it, or just stopped, so that "stop" has a meaning.
  boolean hasSomethingToStop;

  /// Whether playback is held back for it.
  boolean holdsPlayback;

  /// Whether a response was stopped for it, and none has started since.
  boolean tookFloor;

  /// Whether the user has at some point asked only for silence.
  boolean askedForSilence;

  int stallReportedAtRevision = -1;

  /// Whether it is more of a sound that had no words. It is listened to, but nothing waits for it.
  boolean isBackground;

  /// Why its final was requested; null while it is open.
  @Nullable Reason closeReason;

  /// When the recogniser's time for the final began, and when the final came.
  long finalAwaitedMillis = NEVER;

  long finalMillis = NEVER;

  /// Why it has no final.
  @Nullable Reason failureReason;

  UserInput(long id, long now, long echoFromMillis, ClassifierQuery.Dispatcher dispatcher) {
    this.id = id;
    openedMillis = now;
    this.echoFromMillis = echoFromMillis;
    voice = new VoiceActivity(now);
    transcript = new InputText(now);
    classification = new Classification(dispatcher);
  }

  boolean awaitsFinal() {
    return closeReason != null && !transcript.isFinal() && failureReason == null;
  }

  /// Whether it asks a response that has not been heard yet to stop, and nothing more.
  boolean isEarlyStop() {
    return overlap == null && hasSomethingToStop && transcript.isStopPhrase();
  }

  /// When the waits for more speech begin.
  long quietSinceMillis() {
    return voice.hasStopped() ? voice.stoppedMillis() : transcript.revisedMillis();
  }
}
