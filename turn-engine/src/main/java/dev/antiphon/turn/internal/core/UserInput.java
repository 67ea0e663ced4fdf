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

  /// The input may be an echo of any response that was still playing at this time.
  final long echoFromMillis;

  /// Set if it began over the assistant's voice, and then never cleared.
  @Nullable Overlap overlap;

  /// Whether a response was due, playing or just stopped during it, so that "stop" has a meaning.
  boolean hasSomethingToStop;

  /// Whether playback is held back for it.
  boolean holdsPlayback;

  /// Whether a response was stopped for it, and none has started since.
  boolean tookFloor;

  /// Whether the user has at some point asked only for silence.
  boolean askedForSilence;

  int stallReportedAtRevision = -1;

  /// Whether it continues a sound in which no words were found. It is still transcribed, but no
  /// response waits for it.
  boolean isBackground;

  /// Why its final transcript was requested; null while it is open.
  @Nullable Reason closeReason;

  /// When the final transcript's time-out started, and when that transcript came.
  long finalAwaitedMillis = NEVER;

  long finalMillis = NEVER;

  /// Why its final transcript will not come; null unless recognition failed.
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
