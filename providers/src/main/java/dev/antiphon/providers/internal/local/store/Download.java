package dev.antiphon.providers.internal.local.store;

import dev.antiphon.providers.internal.http.SharedClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/// One GET of a file of known size, which may take any time as long as bytes keep arriving.
///
/// @param token is sent to the address's own host and port alone; empty for none
record Download(String address, String token, long bytes, Duration stallDeadline) {
  private static final int MAX_REQUESTS = 8;

  void saveTo(Path target, ProgressBar bar) throws IOException, InterruptedException {
    HttpClient client = SharedClient.newClient().build();
    try (OutputStream out = Files.newOutputStream(target)) {
      HttpResponse<InputStream> response = open(client);
      if (response.statusCode() != 200) {
        throw new IOException("the server answered HTTP " + response.statusCode());
      }
      byte[] buffer = new byte[64 * 1024];
      long received = 0;
      for (int count; (count = read(client, response.body(), buffer)) >= 0; ) {
        received += count;
        if (received > bytes) {
          throw new IOException("the server sent more than the expected " + bytes + " bytes");
        }
        out.write(buffer, 0, count);
        bar.show(received);
      }
    } finally {
      client.shutdownNow();
    }
  }

  /// Follows redirects itself, since each host gets its own credentials.
  private HttpResponse<InputStream> open(HttpClient client)
      throws IOException, InterruptedException {
    if (!token.matches("[!-~]*")) {
      throw new IOException("HF_TOKEN holds a space or a character that HTTP forbids");
    }
    URI hub = resolve(URI.create(""), address, "HF_ENDPOINT is not an http or https address");
    URI uri = hub;
    boolean tokenHelps = !token.isEmpty();
    for (int i = 0; i < MAX_REQUESTS; i++) {
      HttpRequest.Builder request =
          SharedClient.request(uri).version(HttpClient.Version.HTTP_1_1).timeout(stallDeadline);
      boolean withToken = tokenHelps && uri.resolve("/").equals(hub.resolve("/"));
      if (withToken) {
        request.header("Authorization", "Bearer " + token);
      }
      var response = client.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
      Optional<String> location = response.headers().firstValue("Location");
      if (response.statusCode() == 401 && withToken) {
        tokenHelps = false; // An expired token may be refused even for a public file.
      } else if (response.statusCode() / 100 == 3 && location.isPresent()) {
        uri = resolve(uri, location.get(), "the server redirected to an unusable address");
      } else {
        return response;
      }
      response.body().close();
    }
    throw new IOException("the server redirected too often");
  }

  /// Never leads from HTTPS to HTTP.
  private static URI resolve(URI from, String to, String otherwise) throws IOException {
    try {
      URI uri = from.resolve(new URI(to));
      String allowed = "https".equalsIgnoreCase(from.getScheme()) ? "(?i)https" : "(?i)https?";
      if (uri.getHost() != null && String.valueOf(uri.getScheme()).matches(allowed)) {
        return uri;
      }
    } catch (URISyntaxException e) {
      throw new IOException(otherwise, e);
    }
    throw new IOException(otherwise);
  }

  /// The client's own time-out ends with the headers, so each read gets a watchdog.
  private int read(HttpClient client, InputStream body, byte[] buffer) throws IOException {
    var stalled =
        new CompletableFuture<Boolean>()
            .completeOnTimeout(true, stallDeadline.toNanos(), TimeUnit.NANOSECONDS);
    var _ =
        stalled.thenAccept(
            late -> {
              if (late) {
                client.shutdownNow();
              }
            });
    try {
      return body.read(buffer);
    } catch (IOException e) {
      throw new IOException(
          stalled.getNow(false)
              ? "nothing arrived for " + stallDeadline.toSeconds() + " s"
              : "the connection broke",
          e);
    } finally {
      stalled.complete(false);
    }
  }
}
