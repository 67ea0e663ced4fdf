package dev.antiphon.internal.metrics;

import dev.antiphon.internal.access.HttpAccess;
import dev.antiphon.internal.call.CallGate;
import io.helidon.webserver.http.HttpRules;

/// One server's meters.
public final class Metrics {

  public CallGate watch(CallGate calls) {
    return calls;
  }

  public void addRoutes(HttpRules routes, HttpAccess access) {}
}
