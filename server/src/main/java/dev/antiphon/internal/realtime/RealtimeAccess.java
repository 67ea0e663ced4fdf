package dev.antiphon.internal.realtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.access.AccessPolicy;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.socket.Handshake;
import dev.antiphon.internal.socket.Refusal;
import dev.antiphon.internal.wire.WireJson;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Decides who may open a Realtime call.
public final class RealtimeAccess {
  private final AccessPolicy policy;

  /// @param session what a client secret says that the session starts with, as in `session.update`
  record Grant(Account account, @Nullable ObjectNode session) {}

  /// @param apiKeys empty to admit any client on this machine
  public RealtimeAccess(Set<String> apiKeys) {
    this(new AccessPolicy(apiKeys));
  }

  public RealtimeAccess(AccessPolicy policy) {
    this.policy = policy;
  }

  Grant authorize(Handshake handshake) throws Refusal {
    AccessPolicy.Pass pass = policy.admitCaller(handshake);
    byte[] session = pass.session().getBytes(UTF_8);
    try {
      return new Grant(
          pass.account(),
          WireJson.parse(session, 0, session.length) instanceof ObjectNode object ? object : null);
    } catch (IOException _) {
      throw Refusals.of(400, "invalid_json", "The client secret's session cannot be read.");
    }
  }

  /// Refuses an upgrade from a page that may not call, whatever it presents.
  void checkOrigin(Handshake handshake) throws Refusal {
    policy.checkOrigin(handshake);
  }

  /// Whose key or client secret the upgrade bears, even if that has expired. It admits nobody.
  @Nullable Account presentedAccount(Handshake handshake) {
    return policy.presentedAccount(handshake);
  }

  /// Whether the account's key is still listed.
  boolean exists(Account account) {
    return policy.exists(account);
  }
}
