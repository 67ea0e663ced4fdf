package dev.antiphon.internal.access;

import java.net.URI;
import java.util.Locale;

/// Where clients reach this server.
///
/// @param base `http` or `https`, with the path under which a proxy serves the routes, if any
public record PublicUrl(URI base) {

  /// The URL of a route such as `/twilio/voice`.
  public String http(String route) {
    String scheme = base.getScheme().toLowerCase(Locale.ROOT);
    return scheme
        + "://"
        + base.getRawAuthority()
        + base.getRawPath().replaceAll("/+$", "")
        + route;
  }

  /// The same with `ws` or `wss`.
  public String socket(String route) {
    return "ws" + http(route).substring("http".length());
  }
}
