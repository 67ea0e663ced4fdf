package dev.antiphon.internal.relay;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.relay.SpeechService.Ability;
import dev.antiphon.media.Chunk;
import dev.antiphon.turn.TurnDecision;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/// The caller's turns as the service hears them, made into the client's events and items. Call
/// thread only.
///
/// A translator's client is never told that speech has started: it would stop playing.
final class CallerTurns {
  private static final TurnDecision.Reason BY_SERVICE = TurnDecision.Reason.of("service");

  private final CallContext call;
  private final SpeechService service;
  private final Replies replies;
  private final LongSupplier audioMillis;

  /// The utterance that the service is hearing, in continuous mode.
  private @Nullable String itemId;

  private long startMillis;

  /// The latest push-to-talk turn that was committed.
  private Uplink.@Nullable Turn pushed;

  private boolean awaitingTranscript;

  private record Ending(String routeId, String text, Chunk.@Nullable Failure failure) {}

  /// The end of a push-to-talk turn that failed before its commit, or overtook the news of it.
  private @Nullable Ending early;

  CallerTurns(CallContext call, SpeechService service, Replies replies, LongSupplier audioMillis) {
    this.call = call;
    this.service = service;
    this.replies = replies;
    this.audioMillis = audioMillis;
  }

  boolean isSpeaking() {
    return itemId != null;
  }

  boolean isUnderWay() {
    return itemId != null || awaitingTranscript;
  }

  void pushed(Uplink.Turn turn) {
    if (pushed != null && awaitingTranscript) {
      call.transcribed(pushed.id(), "", pushed.millis()); // It was lost, or this turn cut it off.
    }
    pushed = turn;
    awaitingTranscript = true;
    replies.expectAnswer(turn.millis());
    call.commitSpeech(turn.id());
    if (early != null) {
      endPushed(early);
    }
    early = null;
  }

  void heard(String routeId, String text, boolean ended, Chunk.@Nullable Failure failure) {
    if (replies.isPushToTalk()) {
      if (ended) {
        endPushed(new Ending(routeId, text, failure));
      }
      return;
    }
    if (ended && itemId == null && text.isBlank()) {
      return;
    }
    String id = speechStarted();
    if (ended) {
      endUtterance(id, failure == null ? text : "");
    } else if (!text.isEmpty()) {
      call.emit(new CallEvent.PartialTranscript(id, text));
    }
  }

  /// Returns the id of the utterance's item.
  String speechStarted() {
    if (itemId == null) {
      itemId = Ids.next("item");
      startMillis = audioMillis.getAsLong();
      if (service.can(Ability.CONVERSE)) {
        decided("open");
        call.emit(new CallEvent.SpeechStarted(itemId, startMillis));
      }
      replies.callerSpeaks();
    }
    return itemId;
  }

  private void endUtterance(String id, String text) {
    itemId = null;
    long endMillis = audioMillis.getAsLong();
    if (service.can(Ability.CONVERSE)) {
      decided(text.isBlank() ? "discard" : "commit");
      call.emit(new CallEvent.SpeechStopped(id, endMillis));
    }
    if (text.isBlank()) {
      replies.failAwaited(null);
    } else {
      replies.callerFinished();
      call.commitSpeech(id, text, endMillis - startMillis, null);
    }
  }

  private void endPushed(Ending ending) {
    Uplink.Turn turn = pushed;
    if (turn == null || !turn.id().equals(ending.routeId())) {
      early = ending;
      return;
    }
    Chunk.Failure failure = ending.failure();
    boolean cutOff = Chunk.Failure.INTERRUPTED.equals(failure);
    if (awaitingTranscript && failure != null && !cutOff) {
      Problem problem =
          call.report(Problem.Kind.RECOGNITION_FAILED, service.name(), failure.toException());
      call.emit(new CallEvent.TranscriptionFailed(turn.id(), problem));
    } else if (awaitingTranscript) {
      call.transcribed(turn.id(), ending.text(), turn.millis());
    }
    awaitingTranscript = false;
    if (!cutOff && (failure != null || ending.text().isBlank())) {
      replies.failAwaited(failure);
    }
  }

  void lost(Chunk.Failure failure, @Nullable String routeId) {
    if (replies.isPushToTalk() && routeId != null) {
      endPushed(new Ending(routeId, "", failure));
      return;
    }
    replies.failAwaited(failure);
    if (itemId != null) {
      endUtterance(itemId, "");
    }
    if (pushed != null) {
      endPushed(new Ending(pushed.id(), "", failure));
    }
  }

  private void decided(String action) {
    call.emit(new CallEvent.Decided(action, BY_SERVICE, call.millis().getAsLong()));
  }
}
