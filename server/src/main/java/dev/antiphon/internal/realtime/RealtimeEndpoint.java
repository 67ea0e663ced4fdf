package dev.antiphon.internal.realtime;

import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.CallGate;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.socket.Accepted;
import dev.antiphon.internal.socket.Handshake;
import dev.antiphon.internal.socket.Refusal;
import dev.antiphon.internal.socket.SocketEndpoint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Serves `/v1/realtime`.
public final class RealtimeEndpoint implements SocketEndpoint {
  private static final String EXTRAS = "antiphon.v1";
  private static final String STOCK = "realtime";
  private static final String METADATA_PREFIX = "metadata.";

  private final CallGate calls;
  private final RealtimeAccess access;
  private final CallDefaults defaults;
  private final Resumes resumes;

  public RealtimeEndpoint(CallGate calls, Set<String> apiKeys) {
    this(calls, new RealtimeAccess(apiKeys), CallDefaults.NONE, Resumes.NONE);
  }

  public RealtimeEndpoint(
      CallGate calls, RealtimeAccess access, CallDefaults defaults, Resumes resumes) {
    this.defaults = defaults;
    this.calls = calls;
    this.access = access;
    this.resumes = resumes;
  }

  @Override
  public Accepted accept(Handshake handshake) throws Refusal {
    List<String> offers = handshake.subprotocols();
    boolean extras = offers.contains(EXTRAS);
    ResumeToken token = ResumeToken.offeredIn(handshake);
    Opening opening;
    try {
      opening = token == null ? begin(handshake, extras) : resume(handshake, token, extras);
    } catch (Refusal refusal) {
      var byClose = new RefusalByClose(refusal);
      boolean asked = extras && "close".equals(handshake.query().get("refusal"));
      if (asked && byClose.suits()) {
        return new Accepted(EXTRAS, RefusalByClose.MAX_MESSAGE_BYTES, byClose);
      }
      throw refusal;
    }
    String subprotocol = extras ? EXTRAS : offers.contains(STOCK) ? STOCK : null;
    return new Accepted(
        subprotocol, EventParser.MAX_MESSAGE_BYTES, new EventReceiver(opening, extras));
  }

  private Opening begin(Handshake handshake, boolean extras) throws Refusal {
    RealtimeAccess.Grant grant = access.authorize(handshake);
    refuseOtherDialects(handshake);
    Map<String, String> query = handshake.query();
    Call call;
    try {
      call = calls.admit(grant.account(), metadata(query));
    } catch (NoRoom noRoom) {
      throw Refusals.of(noRoom);
    }
    Session session =
        Session.initial(
            call,
            query.getOrDefault("model", Session.DEFAULT_MODEL),
            "transcription".equals(query.get("intent")),
            defaults);
    if (grant.session() != null) {
      try {
        var granted = new Fields(grant.session(), new UnknownFields(call.id()));
        session = SessionJson.merge(session, granted, extras);
      } catch (BadEvent bad) {
        call.close();
        throw Refusals.of(400, ErrorJson.of(bad, null), Map.of());
      }
    }
    return new Opening(
        call, session, false, extras ? resumes.offer(call, grant.account()) : List.of());
  }

  private Opening resume(Handshake handshake, ResumeToken token, boolean extras) throws Refusal {
    access.checkOrigin(handshake);
    if (!extras) {
      throw Refusals.of(400, "unsupported_feature", "Resuming needs the subprotocol antiphon.v1.");
    }
    access.authorizeResume(handshake, token.account());
    return resumes.resume(token, calls, defaults);
  }

  private static void refuseOtherDialects(Handshake handshake) throws Refusal {
    String beta = handshake.header("OpenAI-Beta");
    if ((beta != null && beta.contains("realtime=v1"))
        || handshake.subprotocols().contains("openai-beta.realtime-v1")) {
      throw Refusals.of(
          400,
          "beta_not_supported",
          "This server speaks the GA Realtime protocol, not the beta. Use client.realtime instead"
              + " of client.beta.realtime, and send no OpenAI-Beta header or subprotocol.");
    }
    if (handshake.query().containsKey("call_id")) {
      throw Refusals.of(
          400, "unsupported_feature", "Joining a running call by call_id is not supported.");
    }
  }

  private static Map<String, String> metadata(Map<String, String> query) throws Refusal {
    var pairs = new HashMap<String, String>();
    query.forEach(
        (name, value) -> {
          if (name.startsWith(METADATA_PREFIX)) {
            pairs.put(name.substring(METADATA_PREFIX.length()), value);
          }
        });
    try {
      return Metadata.ofCall(pairs);
    } catch (BadEvent bad) {
      throw Refusals.of(400, ErrorJson.of(bad, null), Map.of());
    }
  }
}
