package dev.antiphon.internal.dialect.twilio;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/// Logs each cause of a route's refusals once, since anyone can repeat them. Any thread may use it.
final class RefusalLog {
  static final String FULL = "The server is not taking more calls.";

  private static final System.Logger LOG = System.getLogger(RefusalLog.class.getName());

  private final String route;
  private final Set<String> logged = ConcurrentHashMap.newKeySet();

  RefusalLog(String route) {
    this.route = route;
  }

  /// @param cause a fixed text, with nothing from the request
  void refused(String cause) {
    if (logged.add(cause)) {
      LOG.log(
          System.Logger.Level.WARNING,
          "Refused a request to " + route + ", and will not log more like it. " + cause);
    }
  }
}
