package dev.antiphon.internal.console;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.access.AccessPolicy;
import dev.antiphon.internal.socket.Handshake;
import dev.antiphon.internal.wire.WireJson;
import io.helidon.http.HeaderNames;
import io.helidon.http.Status;
import io.helidon.webserver.http.HttpRules;
import io.helidon.webserver.http.ServerRequest;
import io.helidon.webserver.http.ServerResponse;
import java.util.Map;
import java.util.function.BooleanSupplier;

/// Serves `/v1/status`. A browser cannot see why its upgrade was refused, so it asks here, and is
/// judged by the same rules.
public final class StatusRoute {
  private static final String PATH = "/v1/status";

  private final AccessPolicy access;
  private final Lineup lineup;
  private final BooleanSupplier hasRoom;

  public StatusRoute(AccessPolicy access, Lineup lineup, BooleanSupplier hasRoom) {
    this.access = access;
    this.lineup = lineup;
    this.hasRoom = hasRoom;
  }

  public void addTo(HttpRules routes) {
    routes.get(PATH, this::answer).options(PATH, (_, response) -> allowKeyFromAnyPage(response));
  }

  private void answer(ServerRequest request, ServerResponse response) {
    ObjectNode body =
        switch (access.check(asHandshake(request))) {
          case ALLOWED ->
              WireJson.MAPPER.<ObjectNode>valueToTree(lineup).put("full", !hasRoom.getAsBoolean());
          case WRONG_KEY -> {
            response.status(Status.UNAUTHORIZED_401).header("WWW-Authenticate", "Bearer");
            yield error("invalid_api_key", "The API key is missing or wrong.");
          }
          case FOREIGN_ORIGIN -> {
            response.status(Status.FORBIDDEN_403);
            yield error("origin_not_allowed", "Without API keys, only localhost may connect.");
          }
        };
    response
        .header("Content-Type", "application/json")
        .header("Cache-Control", "no-store")
        .header("Access-Control-Allow-Origin", "*")
        .send(body.toString());
  }

  /// A page's GET to its own host names no origin, though its upgrade would.
  private static Handshake asHandshake(ServerRequest request) {
    var headers = request.headers();
    String ownOrigin = "http://" + headers.first(HeaderNames.HOST).orElse("");
    return new Handshake(
        PATH,
        Map.of(),
        Map.of(
            "Origin", headers.first(HeaderNames.ORIGIN).orElse(ownOrigin),
            "Authorization", headers.first(HeaderNames.AUTHORIZATION).orElse("")));
  }

  private static ObjectNode error(String code, String message) {
    ObjectNode body = WireJson.object();
    body.putObject("error").put("code", code).put("message", message);
    return body;
  }

  private static void allowKeyFromAnyPage(ServerResponse response) {
    response
        .status(Status.NO_CONTENT_204)
        .header("Access-Control-Allow-Origin", "*")
        .header("Access-Control-Allow-Headers", "Authorization")
        .send();
  }
}
