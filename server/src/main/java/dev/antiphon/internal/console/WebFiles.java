package dev.antiphon.internal.console;

import io.helidon.webserver.http.HttpRules;
import io.helidon.webserver.http.ServerRequest;
import io.helidon.webserver.http.ServerResponse;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/// Serves the console and the client module from the jar. They hold no secret, so they need no key.
public final class WebFiles {
  private static final Pattern PATH = Pattern.compile("/(client|console)/[a-z-]+\\.(js|css|svg)");

  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

  private WebFiles() {}

  public static void addTo(HttpRules routes) {
    routes
        .get("/", (_, response) -> send("/index.html", response))
        .get("/console/*", WebFiles::sendAsked)
        .get("/client/*", WebFiles::sendAsked);
  }

  private static void sendAsked(ServerRequest request, ServerResponse response) throws IOException {
    String path = request.prologue().uriPath().path();
    if (PATH.matcher(path).matches()) {
      send(path, response);
    } else {
      response.next();
    }
  }

  private static void send(String path, ServerResponse response) throws IOException {
    try (InputStream file = WebFiles.class.getResourceAsStream("web" + path)) {
      if (file == null) {
        response.next();
        return;
      }
      String type = Objects.requireNonNull(TYPES.get(path.substring(path.lastIndexOf('.') + 1)));
      response
          .header("Content-Type", type + "; charset=utf-8")
          .header("X-Content-Type-Options", "nosniff")
          .header("Content-Security-Policy", POLICY)
          .header("Cache-Control", "no-cache") // The modules must all be of one release.
          .header("Access-Control-Allow-Origin", "*") // Any page may import them.
          .send(file.readAllBytes());
    }
  }
}
