package dev.antiphon.internal.cascade;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.internal.hearing.Tape;
import org.jspecify.annotations.Nullable;

/// Has the agent speak up when the caller stays silent after a reply, if the client asked for that.
final class IdleTimer {
  private static final long NOT_QUIET = -1;

  private final CallContext call;
  private final Tape tape;
  private final Responder responder;
  private int timeoutMillis;
  private boolean answers;
  private boolean armed;
  private long quietSince = NOT_QUIET;
  private long quietFromAudioMillis;

  IdleTimer(CallContext call, Tape tape, Responder responder) {
    this.call = call;
    this.tape = tape;
    this.responder = responder;
  }

  void configure(@Nullable TurnDetection detection) {
    timeoutMillis =
        detection instanceof TurnDetection.Silence silence ? silence.idleTimeoutMillis() : 0;
    answers = detection != null && detection.createResponse();
  }

  long advance(long nowMillis, boolean callerQuiet) {
    armed |= responder.isBusy();
    if (timeoutMillis == 0 || !armed || !callerQuiet || responder.isBusy()) {
      quietSince = NOT_QUIET;
      return Pipeline.NO_DEADLINE;
    }
    if (quietSince == NOT_QUIET) {
      quietSince = nowMillis;
      quietFromAudioMillis = audioMillis();
    }
    if (nowMillis < quietSince + timeoutMillis) {
      return quietSince + timeoutMillis;
    }
    armed = false;
    commitSilence();
    return Pipeline.NO_DEADLINE;
  }

  private void commitSilence() {
    String id = Ids.next("item");
    call.emit(new CallEvent.IdleTimeout(id, quietFromAudioMillis, audioMillis()));
    call.commitSilence(id);
    String note = "The caller has said nothing since the last reply.";
    call.conversation()
        .addHidden(
            new Item.Message(
                Ids.next("item"), Item.Role.SYSTEM, false, note, Item.Status.COMPLETED),
            null);
    if (answers) {
      responder.answer();
    }
  }

  private long audioMillis() {
    return tape.position() / Tape.SAMPLES_PER_MILLI;
  }
}
