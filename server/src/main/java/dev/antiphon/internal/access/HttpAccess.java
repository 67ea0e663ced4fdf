package dev.antiphon.internal.access;

import dev.antiphon.internal.call.Account;
import io.helidon.webserver.http.Handler;
import io.helidon.webserver.http.ServerRequest;
import io.helidon.webserver.http.ServerResponse;
import java.util.Set;

/// Guards the plain HTTP routes that read past calls.
public interface HttpAccess {

  /// Runs the route if the client may read calls. Otherwise it throws a `Refusal`.
  Handler guard(Route route);

  /// A route that is told whose calls the client may read.
  @FunctionalInterface
  interface Route {
    void answer(Set<Account> readable, ServerRequest request, ServerResponse response)
        throws Exception;
  }
}
