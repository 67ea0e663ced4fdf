package dev.antiphon.providers.internal.openai;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.http.HttpRequest;
import java.util.EnumSet;
import java.util.Set;

/// What one endpoint has been found to need. Any thread may use it.
///
/// A change is remembered only once the server has accepted a request with it, so a wrong key or
/// one call's bad request teaches nothing.
public final class Quirks {
  /// Never changed in place.
  private volatile EnumSet<Quirk> known = EnumSet.noneOf(Quirk.class);

  /// The header that carries the key beside `Authorization`, or empty.
  private volatile String knownKeyHeader = "";

  /// Begins a request, and changes its body in place as far as is known to be needed.
  ///
  /// @param key empty for none
  public Attempts attempts(String key, ObjectNode body) {
    return new Attempts(key, body);
  }

  /// The attempts at one request, of which each but the first has one more change. For one thread.
  public final class Attempts {
    private static final Set<Integer> BAD_REQUEST = Set.of(400, 422, 500);
    private static final String AZURE_HEADER = "api-key";
    private static final String GATEWAY_HEADER = "Ocp-Apim-Subscription-Key";

    private final String key;
    private final ObjectNode body;
    private final EnumSet<Quirk> applied = EnumSet.copyOf(known);
    private String keyHeader = knownKeyHeader;
    private boolean changed;

    private Attempts(String key, ObjectNode body) {
      this.key = key;
      this.body = body;
      applied.forEach(quirk -> quirk.applyTo(body));
    }

    public HttpRequest.Builder authorize(HttpRequest.Builder request) {
      if (!key.isEmpty()) {
        request.setHeader("Authorization", "Bearer " + key);
      }
      return keyHeader.isEmpty() ? request : request.setHeader(keyHeader, key);
    }

    /// Changes the request as the refusal asks, and says whether there was such a change to make.
    public boolean adaptTo(int status, String refusal) {
      boolean adapted =
          status == 401 ? moveKey(refusal) : BAD_REQUEST.contains(status) && changeBody(refusal);
      changed |= adapted;
      return adapted;
    }

    public void accepted() {
      if (changed) {
        synchronized (Quirks.this) {
          applied.addAll(known);
          known = applied;
          knownKeyHeader = keyHeader;
        }
      }
    }

    /// Azure's gateways answer on any host name, and word a missing key as their owners please.
    private boolean moveKey(String refusal) {
      if (keyHeader.isEmpty() && !key.isEmpty()) {
        keyHeader = AZURE_HEADER;
        return true;
      }
      if (keyHeader.equals(AZURE_HEADER) && refusal.contains("missing subscription key")) {
        keyHeader = GATEWAY_HEADER;
        return true;
      }
      return false;
    }

    private boolean changeBody(String refusal) {
      for (Quirk quirk : EnumSet.complementOf(applied)) {
        if (quirk.isAskedForBy(refusal)) {
          ObjectNode before = body.deepCopy();
          quirk.applyTo(body);
          if (!body.equals(before)) {
            return applied.add(quirk);
          }
        }
      }
      return false;
    }
  }
}
