package dev.antiphon.internal.dialect.realtime;

import dev.antiphon.internal.access.CallQuota;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.CallGate;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.transport.AcceptedUpgrade;
import dev.antiphon.internal.transport.Handshake;
import dev.antiphon.internal.transport.Refusal;
import dev.antiphon.internal.transport.SocketEndpoint;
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
  private final CallQuota secrets = new CallQuota();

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
  public AcceptedUpgrade accept(Handshake handshake) throws Refusal {
    List<String> offers = handshake.subprotocols();
    boolean extras = offers.contains(EXTRAS);
    ResumeToken token = ResumeToken.offeredIn(handshake);
    AdmittedCall admitted;
    Runnable release;
    try {
      admitted = token == null ? begin(handshake, extras) : resume(handshake, token, extras);
      release = countAgainstSecret(admitted);
    } catch (Refusal refusal) {
      var byClose = new RefusalByClose(refusal);
      boolean asked = extras && "close".equals(handshake.query().get("refusal"));
      if (asked && byClose.suits()) {
        return new AcceptedUpgrade(EXTRAS, RefusalByClose.MAX_MESSAGE_BYTES, byClose);
      }
      throw refusal;
    }
    String subprotocol = extras ? EXTRAS : offers.contains(STOCK) ? STOCK : null;
    return new AcceptedUpgrade(
        subprotocol, EventParser.MAX_MESSAGE_BYTES, new EventReceiver(admitted, extras, release));
  }

  private Runnable countAgainstSecret(AdmittedCall admitted) throws Refusal {
    SecretScope scope = admitted.session().scope();
    if (scope.id().isEmpty()) {
      return () -> {};
    }
    Runnable release = secrets.take(scope.id(), scope.maxCalls(), admitted.call().id());
    if (release == null) {
      admitted.call().close();
      throw Refusals.secretFull(scope);
    }
    return release;
  }

  private AdmittedCall begin(Handshake handshake, boolean extras) throws Refusal {
    RealtimeAccess.Grant grant = access.authorize(handshake);
    refuseOtherDialects(handshake);
    Map<String, String> query = handshake.query();
    SecretScope scope = grant.scope();
    if (!secrets.hasRoom(scope.id(), scope.maxCalls(), null)) { // Before it takes a slot.
      throw Refusals.secretFull(scope);
    }
    Call call;
    try {
      call =
          calls.admit(
              grant.account(), grant.metadata() == null ? metadata(query) : grant.metadata());
    } catch (NoRoom noRoom) {
      throw Refusals.of(noRoom);
    }
    SessionConfig session =
        SessionConfig.initial(
            call,
            query.getOrDefault("model", SessionConfig.DEFAULT_MODEL),
            "transcription".equals(query.get("intent")),
            defaults);
    try {
      var granted = new EventFields(grant.session(), new UnknownFields(call.id()));
      session = SessionJson.merge(session, granted, extras).withScope(scope);
    } catch (BadEvent bad) {
      call.close();
      throw Refusals.of(bad);
    }
    return new AdmittedCall(
        call, session, false, extras ? resumes.offer(call, grant.account()) : List.of());
  }

  private AdmittedCall resume(Handshake handshake, ResumeToken token, boolean extras)
      throws Refusal {
    access.checkOrigin(handshake);
    if (!extras) {
      throw Refusals.of(400, "unsupported_feature", "Resuming needs the subprotocol antiphon.v1.");
    }
    access.authorizeResume(handshake, token.account());
    AdmittedCall admitted = resumes.resume(token, calls, defaults);
    if (admitted.session().scope().equals(SecretScope.UNKNOWN)
        && !access.mayChooseAnySetting(handshake)) {
      admitted.call().close();
      throw Refusals.of(
          410,
          "call_ended",
          "The journal lost the call's settings, so only an API key can resume it.");
    }
    return admitted;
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
      return MetadataJson.ofCall(pairs);
    } catch (BadEvent bad) {
      throw Refusals.of(400, ErrorJson.of(bad, null), Map.of());
    }
  }
}
