package dev.antiphon.internal.dialect.realtime;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.dialect.wire.WireJson;
import dev.antiphon.internal.transport.Refusal;
import java.util.Map;

/// HTTP errors in the form that Realtime clients read.
final class Refusals {
  private Refusals() {}

  static Refusal of(NoRoom noRoom) {
    ObjectNode error =
        noRoom.reason() == NoRoom.Reason.KEY_FULL
            ? ErrorJson.clientError("rate_limit_exceeded", noRoom.forClient())
            : ErrorJson.serverError("server_full", noRoom.forClient());
    return of(noRoom.status(), error, WireJson.RETRY_SOON);
  }

  static Refusal secretFull(SecretScope secret) {
    return clientFull(
        "This client secret is at its limit of open calls: it was minted with a max_calls of %d."
            .formatted(secret.maxCalls()));
  }

  static Refusal clientFull(String message) {
    return of(429, ErrorJson.clientError("rate_limit_exceeded", message), WireJson.RETRY_SOON)
        .because(Refusal.CLIENT_FULL);
  }

  static Refusal of(BadEvent bad) {
    return of(400, ErrorJson.of(bad, null), Map.of());
  }

  static Refusal of(int status, String code, String message) {
    return of(status, ErrorJson.clientError(code, message), Map.of());
  }

  static Refusal of(int status, ObjectNode error, Map<String, String> headers) {
    return new Refusal(status, Json.object().set("error", error).toString(), headers);
  }
}
