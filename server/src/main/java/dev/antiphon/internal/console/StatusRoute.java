package dev.antiphon.internal.console;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.access.AccessPolicy;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.dialect.wire.WireJson;
import dev.antiphon.internal.transport.Handshake;
import dev.antiphon.internal.transport.Refusal;
import io.helidon.http.Status;
import io.helidon.webserver.http.HttpRules;
import io.helidon.webserver.http.ServerRequest;
import io.helidon.webserver.http.ServerResponse;
import java.util.function.Predicate;

/// Serves `/v1/status`. A browser cannot see why its upgrade was refused, so it asks here, and is
/// judged by the same rules. Any page may read a refusal, but only one that may call gets the
/// status.
public record StatusRoute(AccessPolicy access, PipelineInfo pipeline, Predicate<Account> hasRoom) {
  public static final String PATH = "/v1/status";

  public void addTo(HttpRules routes) {
    routes.get(PATH, this::answer).options(PATH, (_, response) -> allowKeyFromAnyPage(response));
  }

  private void answer(ServerRequest request, ServerResponse response) throws Refusal {
    response.header("Cache-Control", "no-store").header("Access-Control-Allow-Origin", "*");

    Account account = access.admitCaller(asUpgrade(Handshake.of(request))).account();
    ObjectNode body = WireJson.MAPPER.valueToTree(pipeline);
    response
        .header("Content-Type", "application/json")
        .send(body.put("full", !hasRoom.test(account)).toString());
  }

  /// A page's GET to its own host names no origin, though its upgrade would.
  private static Handshake asUpgrade(Handshake request) {
    return request.withDefault("Origin", "http://" + request.header("Host"));
  }

  private static void allowKeyFromAnyPage(ServerResponse response) {
    response
        .status(Status.NO_CONTENT_204)
        .header("Access-Control-Allow-Origin", "*")
        .header("Access-Control-Allow-Headers", "Authorization")
        .send();
  }
}
