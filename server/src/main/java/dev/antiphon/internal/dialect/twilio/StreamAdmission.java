package dev.antiphon.internal.dialect.twilio;

import dev.antiphon.internal.access.CallQuota;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallGate;
import dev.antiphon.internal.call.CallMetadata;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.transport.Socket;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;

/// Gives streams their calls. An upgrade's signature can be replayed, so a stream holds no slot
/// until its `start` has shown a token. Any thread may use it.
///
/// **When full.** The stream that has waited longest for its `start` is dropped. Twilio sends that
/// at once.
final class StreamAdmission {
  static final int MAX_WAITING = 128;

  record Admitted(Call call, CallerInfo caller, Runnable release) {
    /// Once.
    void close() {
      release.run();
      call.close();
    }
  }

  private final CallGate calls;
  private final TwilioAccess access;
  private final CallQuota telephoneCalls = new CallQuota();
  private final SequencedSet<Socket> waiting = new LinkedHashSet<>();

  StreamAdmission(CallGate calls, TwilioAccess access) {
    this.calls = calls;
    this.access = access;
  }

  /// Tries a slot, so that a full node refuses the upgrade and a proxy goes on to another.
  void checkRoom() throws NoRoom {
    takeSlot().close();
  }

  synchronized void opened(Socket stream) {
    waiting.add(stream);
    if (waiting.size() > MAX_WAITING) {
      waiting.removeFirst().abort();
    }
  }

  synchronized void closed(Socket stream) {
    waiting.remove(stream);
  }

  synchronized Admitted admit(Socket stream, StartMessage start) throws BadRequest, NoRoom {
    access.checkTokens(start);
    Admitted admitted = admit(start.caller());
    waiting.remove(stream);
    return admitted;
  }

  /// For a stream that has shown its tokens.
  synchronized Admitted admit(CallerInfo caller) throws BadRequest, NoRoom {
    if (access.verifies()
        && !telephoneCalls.hasRoom(caller.callSid(), CallQuota.PER_CLIENT, null)) {
      throw new BadRequest("This telephone call already has all the streams that it may.");
    }
    Call call = takeSlot();
    call.addMetadata(caller.metadata(access.verifies()));
    return new Admitted(call, caller, telephoneCalls.add(caller.callSid(), call.id()));
  }

  private Call takeSlot() throws NoRoom {
    return calls.admit(Account.LINES, Map.of(CallMetadata.DIALECT, "twilio"));
  }
}
