package dev.antiphon.internal.assembly;

import dev.antiphon.internal.dialect.twilio.VoiceWebhook;
import dev.antiphon.internal.transport.Bodies;
import io.helidon.http.Status;
import io.helidon.webserver.http.Handler;
import io.helidon.webserver.http.HttpRules;
import io.helidon.webserver.http.ServerRequest;
import io.helidon.webserver.http.ServerResponse;
import java.util.function.BooleanSupplier;

/// The liveness and readiness routes, which tell a load balancer whether to send calls here.
final class HealthProbes {
  private final BooleanSupplier failed;
  private volatile boolean stopping;

  /// Both probes fail once `failed` is true.
  HealthProbes(BooleanSupplier failed) {
    this.failed = failed;
  }

  boolean hasFailed() {
    return failed.getAsBoolean();
  }

  void stop() {
    stopping = true;
  }

  boolean isStopping() {
    return stopping;
  }

  /// Call it before adding the dialects' routes, so that a stopping server answers first.
  void addTo(HttpRules routes) {
    Handler live =
        (request, response) -> {
          if (hasFailed()) {
            Bodies.sendText(request, response.status(Status.SERVICE_UNAVAILABLE_503), "failed");
          } else {
            Bodies.sendText(request, response, "live");
          }
        };
    Handler ready =
        (request, response) -> {
          if (stopping || hasFailed()) {
            refuse(request, response);
          } else {
            Bodies.sendText(request, response, "ready");
          }
        };
    routes.get("/health/live", live).head("/health/live", live);
    routes.get("/health/ready", ready).head("/health/ready", ready);
    // A busy signal would be final. After a 503, a proxy or Twilio's fallback URL tries elsewhere.
    routes.post(
        VoiceWebhook.PATH,
        (request, response) -> {
          if (stopping) {
            refuse(request, response);
          } else {
            response.next();
          }
        });
  }

  private static void refuse(ServerRequest request, ServerResponse response) {
    response.status(Status.SERVICE_UNAVAILABLE_503).header("Retry-After", "1");
    Bodies.sendText(request, response, "stopping");
  }
}
