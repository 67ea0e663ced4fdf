package dev.antiphon.internal.cascade;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.ItemCommands;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.hearing.Take;
import dev.antiphon.internal.hearing.Transcriber;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnEvent;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// The caller's uncommitted inputs: what the client is told of them, and how they enter history.
///
/// Stock clients stop playing when they are told of speech. So an input is held back until
/// [#announce], which the floor calls when no response is in the way or one is being stopped, and
/// an input that is discarded before then is never mentioned.
final class Inputs {
  private static final long MIN_COMMIT_MILLIS = 100;
  private static final int COMMITS_REMEMBERED = 16;

  private final CallContext call;
  private final Transcriber transcriber;
  private final Consumer<TurnEvent> tell;

  /// By the turn manager's ids, oldest first.
  private final Map<Long, Take> takes = new LinkedHashMap<>();

  private record HeldTurn(Take take, String text, @Nullable String continuedId) {}

  /// The items of the manager's latest commits by its ids, since a later one may continue any.
  private final SequencedMap<Long, String> committedItems = new LinkedHashMap<>();

  /// Committed during one response, whose length bounds them.
  private final Deque<HeldTurn> held = new ArrayDeque<>();

  /// The client follows one input at a time.
  private @Nullable Take announced;

  private long lastOverlapId;

  Inputs(CallContext call, Transcriber transcriber, Consumer<TurnEvent> tell) {
    this.call = call;
    this.transcriber = transcriber;
    this.tell = tell;
  }

  boolean isEmpty() {
    return takes.isEmpty();
  }

  void open(long inputId, boolean duringResponse) {
    takes.put(inputId, transcriber.openTake());
    if (duringResponse) {
      lastOverlapId = inputId;
    }
  }

  /// Like [#announce], but an input that began during a response stays hidden when that ends: it
  /// may yet prove to be the last of its echo, or a backchannel. With `speechGoesOn`, the open
  /// input is past that doubt.
  void announceUnlessOverlap(boolean speechGoesOn) {
    releaseHeld();
    if (announced == null && !takes.isEmpty()) {
      Map.Entry<Long, Take> oldest = takes.entrySet().iterator().next();
      if (oldest.getKey() > lastOverlapId
          || (speechGoesOn && transcriber.isOpen(oldest.getValue()))) {
        announce(oldest.getValue());
      }
    }
  }

  void announce() {
    releaseHeld();
    if (announced == null && !takes.isEmpty()) {
      announce(takes.values().iterator().next());
    }
  }

  private void announce(Take take) {
    if (!take.equals(announced)) {
      announced = take;
      call.emit(new CallEvent.SpeechStarted(take.itemId(), take.startMillis()));
    }
  }

  private void stopAnnouncing(Take take) {
    if (take.equals(announced)) {
      announced = null;
      call.emit(new CallEvent.SpeechStopped(take.itemId(), take.endMillis()));
    }
  }

  void requestFinal(long inputId) {
    Take take = takes.get(inputId);
    if (take == null) {
      return;
    }
    transcriber.finish(
        take,
        text -> tell.accept(new TurnEvent.FinalTranscript(inputId, text)),
        cause -> {
          call.emit(new CallEvent.Failed(report(cause)));
          tell.accept(new TurnEvent.TranscriptFailed(inputId));
        });
  }

  /// With `holdBack`, a response is playing on, and the turn waits for [#announce] like the speech.
  void commit(TurnDecision.Commit commit, boolean holdBack) {
    Take take = takes.remove(commit.inputId());
    if (take != null) {
      transcriber.drop(take);
      held.add(new HeldTurn(take, commit.text(), committedItems.get(commit.continuedInputId())));
      committedItems.put(commit.inputId(), take.itemId());
      if (committedItems.size() > COMMITS_REMEMBERED) {
        committedItems.pollFirstEntry();
      }
      if (!holdBack || take.equals(announced)) {
        releaseHeld();
      }
    }
  }

  boolean holdsTurns() {
    return !held.isEmpty();
  }

  void releaseHeld() {
    for (HeldTurn turn = held.poll(); turn != null; turn = held.poll()) {
      Take take = turn.take();
      announce(take);
      stopAnnouncing(take);
      call.commitSpeech(take.itemId(), turn.text(), take.durationMillis(), turn.continuedId());
    }
  }

  /// The turn manager has given up waiting for this input's text. Its audio is recognised once more
  /// and, if it holds words, becomes a turn without the manager; `committed` is then run.
  void replay(long inputId, Runnable committed) {
    Take take = takes.remove(inputId);
    if (take == null) {
      return;
    }
    transcriber.finishAgain(
        take,
        text -> {
          if (text.isBlank()) {
            drop(take);
          } else {
            held.add(new HeldTurn(take, text, null));
            committed.run();
          }
        },
        cause -> {
          drop(take);
          call.emit(new CallEvent.Failed(report(cause)));
        });
  }

  void discard(long inputId) {
    Take take = takes.remove(inputId);
    if (take != null) {
      drop(take);
    }
  }

  private void drop(Take take) {
    transcriber.drop(take);
    stopAnnouncing(take);
  }

  void dropUnclaimed() {
    Take take = transcriber.openTake();
    if (!takes.containsValue(take)) {
      drop(take);
    }
  }

  void clear() {
    takes.values().forEach(this::drop);
    takes.clear();
    drop(transcriber.openTake());
    call.emit(new CallEvent.InputCleared());
  }

  /// Commits everything up to `position` at once; the transcripts follow.
  void commitForClient(long position, boolean pushToTalk, @Nullable String requestId) {
    long millis = transcriber.openMillis(position);
    boolean committedAny = commitClosedTakes();
    Take open = transcriber.openTake();
    if (millis >= (pushToTalk ? MIN_COMMIT_MILLIS : 1)) {
      transcriber.audioCut(position);
      commitAhead(open);
    } else if (!committedAny) {
      String message =
          pushToTalk
              ? "The input buffer holds " + millis + " ms of audio; a commit needs 100 ms."
              : "Turn detection has found no speech since the last commit. To commit any audio,"
                  + " turn it off.";
      call.refuse(Problem.Kind.NOTHING_TO_COMMIT, message, requestId);
    }
  }

  /// The turn manager is being replaced. Speech that has ended is committed, and speech that goes
  /// on is left for the next one. Returns whether anything was committed.
  boolean leaveManager(boolean wasPushToTalk, boolean toPushToTalk) {
    Take open = transcriber.openTake();
    boolean ended = !toPushToTalk && takes.containsValue(open) && !transcriber.isAudioFlowing();
    boolean committedAny = commitClosedTakes();
    committedItems.clear();
    if (ended) {
      commitAhead(open);
    } else if (wasPushToTalk) {
      drop(open); // The detector never heard it.
    }
    return committedAny || ended;
  }

  private boolean commitClosedTakes() {
    releaseHeld();
    List<Take> closed = takes.values().stream().filter(take -> !transcriber.isOpen(take)).toList();
    takes.clear();
    lastOverlapId = 0;
    closed.forEach(this::commitAhead);
    return !closed.isEmpty();
  }

  private void commitAhead(Take take) {
    awaitTranscript(take);
    stopAnnouncing(take);
    call.commitSpeech(take.itemId());
  }

  void addRecording(Command.AddItem command, byte[] pcm, @Nullable String requestId) {
    Take take = transcriber.takeOf(command.item().id(), pcm);
    if (take == null) {
      String message =
          "Twelve minutes of audio, or 720 recordings, are waiting for recognition, or the server's"
              + " memory limit for large input is reached.";
      call.refuse(Problem.Kind.LIMIT_EXCEEDED, message, requestId);
    } else if (new ItemCommands(call).add(command, requestId)) {
      awaitTranscript(take);
    }
  }

  private void awaitTranscript(Take take) {
    transcriber.finish(
        take,
        text -> transcribed(take, text),
        cause -> call.emit(new CallEvent.TranscriptionFailed(take.itemId(), report(cause))));
  }

  private void transcribed(Take take, String text) {
    call.transcribed(take.itemId(), text, take.durationMillis());
  }

  private Problem report(RuntimeException cause) {
    return call.report(Problem.Kind.RECOGNITION_FAILED, "Speech recognition", cause);
  }
}
