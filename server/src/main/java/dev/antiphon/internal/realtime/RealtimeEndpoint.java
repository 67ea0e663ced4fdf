package dev.antiphon.internal.realtime;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.access.AccessPolicy;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.CallGate;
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
  private final AccessPolicy access;
  private final CallDefaults defaults;

  public RealtimeEndpoint(CallGate calls, Set<String> apiKeys) {
    this(calls, apiKeys, CallDefaults.NONE);
  }

  /// @param apiKeys empty to admit any client on this machine
  public RealtimeEndpoint(CallGate calls, Set<String> apiKeys, CallDefaults defaults) {
    this.defaults = defaults;
    this.calls = calls;
    access = new AccessPolicy(apiKeys);
  }

  @Override
  public Accepted accept(Handshake handshake) throws Refusal {
    authorize(handshake);
    refuseOtherDialects(handshake);
    List<String> offers = handshake.subprotocols();
    boolean extras = offers.contains(EXTRAS);
    Map<String, String> query = handshake.query();

    Call call = calls.admit(metadata(query));
    if (call == null) {
      String message = "The server is not taking more calls. Try again shortly.";
      throw refusal(503, ErrorJson.ours("server_full", message), Map.of("Retry-After", "1"));
    }
    Session session =
        Session.initial(
            call,
            query.getOrDefault("model", Session.DEFAULT_MODEL),
            "transcription".equals(query.get("intent")),
            defaults);
    String subprotocol = extras ? EXTRAS : offers.contains(STOCK) ? STOCK : null;
    return new Accepted(
        subprotocol, EventParser.MAX_MESSAGE_BYTES, new EventReceiver(call, session, extras));
  }

  private void authorize(Handshake handshake) throws Refusal {
    switch (access.check(handshake)) {
      case ALLOWED -> {}
      case WRONG_KEY -> {
        String message =
            "The API key is missing or wrong. Send it as 'Authorization: Bearer KEY', or offer the"
                + " subprotocol 'openai-insecure-api-key.KEY'.";
        throw refusal(
            401,
            ErrorJson.theirs("invalid_api_key", message),
            Map.of("WWW-Authenticate", "Bearer"));
      }
      case FOREIGN_ORIGIN ->
          throw refusal(
              403,
              "origin_not_allowed",
              "Without API keys, only pages served from localhost may connect. Set"
                  + " VOICEAGENT_API_KEYS to admit others.");
    }
  }

  private static void refuseOtherDialects(Handshake handshake) throws Refusal {
    String beta = handshake.header("OpenAI-Beta");
    if ((beta != null && beta.contains("realtime=v1"))
        || handshake.subprotocols().contains("openai-beta.realtime-v1")) {
      throw refusal(
          400,
          "beta_not_supported",
          "This server speaks the GA Realtime protocol, not the beta. Use client.realtime instead"
              + " of client.beta.realtime, and send no OpenAI-Beta header or subprotocol.");
    }
    if (handshake.query().containsKey("call_id")) {
      throw refusal(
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
      throw refusal(400, ErrorJson.of(bad, null), Map.of());
    }
  }

  private static Refusal refusal(int status, String code, String message) {
    return refusal(status, ErrorJson.theirs(code, message), Map.of());
  }

  private static Refusal refusal(int status, ObjectNode error, Map<String, String> headers) {
    return new Refusal(status, Json.object().set("error", error).toString(), headers);
  }
}
