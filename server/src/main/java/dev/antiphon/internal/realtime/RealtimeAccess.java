package dev.antiphon.internal.realtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.access.AccessPolicy;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.socket.Handshake;
import dev.antiphon.internal.socket.Refusal;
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
    byte[] json = pass.session().getBytes(UTF_8);
    try {
      return new Grant(
          pass.account(),
          json.length == 0 ? null : (ObjectNode) EventParser.parse(json, 0, json.length));
    } catch (BadEvent bad) {
      throw Refusals.of(bad);
    }
  }

  /// Refuses an upgrade from a page that may not call, whatever it presents.
  void checkOrigin(Handshake handshake) throws Refusal {
    policy.checkOrigin(handshake);
  }

  /// For an upgrade whose resume token is right. Refuses a wrong key, another account's, and an
  /// owner whose key is no longer listed.
  void authorizeResume(Handshake handshake, Account owner) throws Refusal {
    policy.checkOwner(handshake, owner);
  }
}
