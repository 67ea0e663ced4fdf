package dev.antiphon.internal.access;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.socket.Handshake;
import dev.antiphon.internal.socket.Refusal;
import io.helidon.webserver.http.Handler;
import io.helidon.webserver.http.ServerRequest;
import io.helidon.webserver.http.ServerResponse;

/// Lets only holders of an API key reach a route. It sends no CORS header, so no other site's page
/// can read an answer.
public final class KeyGuard implements HttpAccess {
  private final AccessPolicy policy;

  /// A route that acts for one account. A refusal that it throws is sent.
  @FunctionalInterface
  public interface OwnRoute {
    void answer(Account account, ServerRequest request, ServerResponse response) throws Exception;
  }

  public KeyGuard(AccessPolicy policy) {
    this.policy = policy;
  }

  @Override
  public Handler guard(Route route) {
    return guardOwn(
        (account, request, response) ->
            route.answer(policy.readableBy(account), request, response));
  }

  public Handler guardOwn(OwnRoute route) {
    return (request, response) -> {
      response.header("Cache-Control", "no-store").header("X-Content-Type-Options", "nosniff");
      try {
        route.answer(policy.admitKeyHolder(Handshake.of(request)), request, response);
      } catch (Refusal refusal) {
        refusal.send(response);
      }
    };
  }
}
