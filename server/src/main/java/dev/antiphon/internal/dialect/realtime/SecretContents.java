package dev.antiphon.internal.dialect.realtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.access.AccessPolicy;
import dev.antiphon.internal.access.CallQuota;
import dev.antiphon.internal.dialect.wire.WireJson;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What [ClientSecretsRoute] sealed in a client secret. For an API key it is empty.
///
/// @param session what the session starts with, as in `session.update`
/// @param metadata null if the client may choose it
record SecretContents(
    ObjectNode session, SecretScope scope, @Nullable Map<String, String> metadata) {
  static SecretContents of(AccessPolicy.Grant grant) {
    String id = grant.secretId();
    if (id.isEmpty()) {
      return new SecretContents(WireJson.object(), SecretScope.NONE, null);
    }
    byte[] json = grant.sealedJson().getBytes(UTF_8);
    ObjectNode session = EventParser.parseOrEmpty(json);
    JsonNode terms = requireNonNullElse(session.remove(SecretScope.FIELD), WireJson.object());
    return new SecretContents(
        session,
        SecretScope.of(id, terms.path("max_calls").asInt(CallQuota.PER_CLIENT), session),
        terms.has("metadata")
            ? MetadataJson.read(new EventFields(terms, new UnknownFields(id)), "metadata")
            : null);
  }
}
