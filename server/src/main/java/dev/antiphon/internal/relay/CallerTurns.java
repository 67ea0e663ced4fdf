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

  /// The push-to-talk turn that is committed and has no transcript yet.
  private Uplink.@Nullable Turn pushed;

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
    return itemId != null || pushed != null;
  }

  void pushed(Uplink.Turn turn) {
    if (pushed != null) {
      call.transcribed(pushed.id(), "", pushed.millis()); // The new turn has cut it off.
    }
    pushed = turn;
    replies.dropAll();
    replies.expectAnswer(turn.millis());
    call.commitSpeech(turn.id());
  }

  void heard(String routeId, String text, boolean ended, Chunk.@Nullable Failure failure) {
    if (replies.isPushToTalk()) {
      if (ended && pushed != null && pushed.id().equals(routeId)) {
        endPushed(pushed, text, failure);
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
      replies.release();
      call.commitSpeech(id);
      call.transcribed(id, text, endMillis - startMillis);
    }
  }

  private void endPushed(Uplink.Turn turn, String text, Chunk.@Nullable Failure failure) {
    pushed = null;
    if (failure == null || failure.equals(Chunk.Failure.INTERRUPTED)) {
      call.transcribed(turn.id(), text, turn.millis());
    } else {
      Problem problem =
          call.report(Problem.Kind.RECOGNITION_FAILED, service.name(), failure.toException());
      call.emit(new CallEvent.TranscriptionFailed(turn.id(), problem));
    }
    if (!Chunk.Failure.INTERRUPTED.equals(failure) && (failure != null || text.isBlank())) {
      replies.failAwaited(failure);
    }
  }

  void lost(Chunk.Failure failure) {
    if (itemId != null) {
      replies.failAwaited(failure);
      endUtterance(itemId, "");
    }
    if (pushed != null) {
      endPushed(pushed, "", failure);
    }
  }

  private void decided(String action) {
    call.emit(new CallEvent.Decided(action, BY_SERVICE, call.millis().getAsLong()));
  }
}
