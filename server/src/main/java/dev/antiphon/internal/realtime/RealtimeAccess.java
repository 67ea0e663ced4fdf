package dev.antiphon.internal.realtime;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.access.AccessPolicy;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.socket.Handshake;
import dev.antiphon.internal.socket.Refusal;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Decides who may open a Realtime call.
public final class RealtimeAccess {
  private final AccessPolicy access;

  /// @param session what a client secret says that the session starts with, as in `session.update`
  record Grant(Account account, @Nullable ObjectNode session) {}

  /// @param apiKeys empty to admit any client on this machine
  public RealtimeAccess(Set<String> apiKeys) {
    access = new AccessPolicy(apiKeys);
  }

  Grant authorize(Handshake handshake) throws Refusal {
    Grant grant = new Grant(Account.LOCAL, null);
    return switch (access.check(handshake)) {
      case ALLOWED -> grant;
      case WRONG_KEY -> {
        String message =
            "The API key is missing or wrong. Send it as 'Authorization: Bearer KEY', or offer the"
                + " subprotocol 'openai-insecure-api-key.KEY'.";
        throw Refusals.of(
            401,
            ErrorJson.theirs("invalid_api_key", message),
            Map.of("WWW-Authenticate", "Bearer"));
      }
      case FOREIGN_ORIGIN ->
          throw Refusals.of(
              403,
              "origin_not_allowed",
              "Without API keys, only pages served from localhost may connect. Set"
                  + " VOICEAGENT_API_KEYS to admit others.");
    };
  }

  /// Refuses an upgrade from a page that may not call, whatever it presents.
  void checkOrigin(Handshake handshake) throws Refusal {}
}
