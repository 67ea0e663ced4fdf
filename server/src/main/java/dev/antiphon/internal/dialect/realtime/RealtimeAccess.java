package dev.antiphon.internal.dialect.realtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.access.AccessPolicy;
import dev.antiphon.internal.access.CallQuota;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.transport.Handshake;
import dev.antiphon.internal.transport.Refusal;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Decides who may open a Realtime call.
public final class RealtimeAccess {
  private final AccessPolicy policy;

  /// @param session what the session starts with, as in `session.update`
  /// @param metadata null if the client may choose it
  record Grant(
      Account account,
      ObjectNode session,
      SecretScope scope,
      @Nullable Map<String, String> metadata) {}

  /// @param apiKeys empty to admit any client on this machine
  public RealtimeAccess(Set<String> apiKeys) {
    this(new AccessPolicy(apiKeys));
  }

  public RealtimeAccess(AccessPolicy policy) {
    this.policy = policy;
  }

  Grant authorize(Handshake handshake) throws Refusal {
    AccessPolicy.Pass pass = policy.admitCaller(handshake);
    if (pass.secretId().isEmpty()) {
      return new Grant(pass.account(), Json.object(), SecretScope.NONE, null);
    }
    byte[] json = pass.minted().getBytes(UTF_8);
    try {
      ObjectNode session =
          json.length == 0 ? Json.object() : (ObjectNode) EventParser.parse(json, 0, json.length);
      JsonNode terms = requireNonNullElse(session.remove(SecretScope.FIELD), Json.object());
      return new Grant(
          pass.account(),
          session,
          SecretScope.of(
              pass.secretId(), terms.path("max_calls").asInt(CallQuota.ONE_CALLER), session),
          terms.has("metadata")
              ? MetadataJson.read(
                  new EventFields(terms, new UnknownFields(pass.secretId())), "metadata")
              : null);
    } catch (BadEvent bad) {
      throw Refusals.of(bad);
    }
  }

  boolean mayChooseAnySetting(Handshake handshake) {
    return policy.mayChooseAnySetting(handshake);
  }

  /// Refuses an upgrade from a page or a proxy that may not call, whatever it presents.
  void checkOrigin(Handshake handshake) throws Refusal {
    policy.checkOrigin(handshake);
  }

  /// For an upgrade whose resume token is right. Refuses a wrong key, another account's, and an
  /// owner whose key is no longer listed.
  void authorizeResume(Handshake handshake, Account owner) throws Refusal {
    policy.checkOwner(handshake, owner);
  }
}
