package dev.antiphon.internal.dialect.realtime;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.access.CallQuota;
import dev.antiphon.internal.access.ClientSecrets;
import dev.antiphon.internal.access.KeyGuard;
import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.dialect.wire.WireJson;
import dev.antiphon.internal.limits.CpuBoundWork;
import dev.antiphon.internal.transport.Bodies;
import dev.antiphon.internal.transport.Refusal;
import io.helidon.webserver.http.ServerRequest;
import io.helidon.webserver.http.ServerResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/// Serves `POST /v1/realtime/client_secrets`.
public final class ClientSecretsRoute implements KeyGuard.OwnRoute {
  public static final String PATH = "/v1/realtime/client_secrets";

  private static final int DEFAULT_SECONDS = 600;
  private static final int MOST_CALLS = 100_000;
  private static final String TOO_LARGE =
      ("The session is too large to travel in a client secret, which may have %d characters and"
              + " hold %d bytes of JSON. Send the rest in session.update, or set it on the server.")
          .formatted(ClientSecrets.MAX_LENGTH, ClientSecrets.MAX_SESSION_BYTES);

  private final ClientSecrets secrets;
  private final CallDefaults defaults;
  private final UnknownFields unknown = new UnknownFields(PATH);

  public ClientSecretsRoute(ClientSecrets secrets, CallDefaults defaults) {
    this.secrets = secrets;
    this.defaults = defaults;
  }

  @Override
  public void answer(Account account, ServerRequest request, ServerResponse response)
      throws IOException, Refusal {
    byte[] body = Bodies.read(request);
    try {
      var asked = new EventFields(EventParser.parseOrEmpty(body), unknown);
      // However fast a key mints, half of the cores are left to the calls.
      ObjectNode minted = CpuBoundWork.run(() -> mint(account, asked));
      response.header("Content-Type", "application/json").send(WireJson.bytes(minted));
    } catch (BadEvent bad) {
      throw Refusals.of(bad);
    }
  }

  private ObjectNode mint(Account account, EventFields asked) {
    asked.expect(Set.of("expires_after", "session", "max_calls", "metadata"));
    Instant expiry = Instant.now().plusSeconds(seconds(asked.objectOrEmpty("expires_after")));
    // This id is only shown. Each call that the secret opens gets its own.
    var initial = SessionConfig.initial(Ids.next("sess"), expiry, defaults);
    // The client may yet offer antiphon.v1, so its formats are allowed.
    SessionConfig session = SessionJson.merge(initial, asked.objectOrEmpty("session"), true);
    ObjectNode terms = terms(asked);
    ObjectNode sealed =
        asked.given("session") ? (ObjectNode) asked.tree("session") : WireJson.object();
    String secret = secrets.mint(account, expiry, sealed.set(SecretScope.FIELD, terms).toString());
    if (secret == null) {
      throw new BadEvent("limit_exceeded", TOO_LARGE, "session");
    }
    return terms
        .put("value", secret)
        .put("expires_at", expiry.getEpochSecond())
        .set("session", SessionJson.write(session));
  }

  /// Reads the fields that OpenAI's secrets lack: `max_calls` and `metadata`.
  private static ObjectNode terms(EventFields asked) {
    EventFields session = asked.objectOrEmpty("session");
    for (String name : List.of("max_calls", "metadata")) {
      if (session.given(name)) {
        throw session.invalid(name, "it belongs beside 'session', not in it");
      }
    }
    int maxCalls =
        asked.given("max_calls") ? asked.integer("max_calls", 1, MOST_CALLS) : CallQuota.PER_CLIENT;
    ObjectNode terms = WireJson.object().put("max_calls", maxCalls);
    if (asked.given("metadata")) {
      MetadataJson.ofCall(MetadataJson.read(asked, "metadata"))
          .forEach(terms.putObject("metadata")::put);
    }
    return terms;
  }

  private static int seconds(EventFields expiresAfter) {
    expiresAfter.expect(Set.of("anchor", "seconds"));
    if (expiresAfter.given("anchor")) {
      expiresAfter.oneOf("anchor", "created_at");
    }
    return expiresAfter.given("seconds")
        ? expiresAfter.integer("seconds", 10, 7_200)
        : DEFAULT_SECONDS;
  }
}
