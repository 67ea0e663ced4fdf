package dev.antiphon.providers.internal.local.store;

import dev.antiphon.providers.internal.http.HttpCall;
import dev.antiphon.providers.internal.http.SharedClient;
import java.io.IOException;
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
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/// One GET of a file of known size, which may take any time as long as bytes keep arriving.
///
/// @param token is sent to the address's own host and port alone; empty for none
record Download(String address, String token, long bytes, Duration stallDeadline) {
  private static final int MAX_REQUESTS = 8;

  /// Follows redirects itself, since each host gets its own credentials.
  void saveTo(Path target, ProgressBar bar) throws IOException, InterruptedException {
    if (!token.matches("[!-~]*")) {
      throw new IOException("HF_TOKEN holds a space or a character that HTTP forbids");
    }
    URI hub = resolve(URI.create(""), address, "HF_ENDPOINT is not an http or https address");
    URI uri = hub;
    boolean tokenHelps = !token.isEmpty();
    for (int i = 0; i < MAX_REQUESTS; i++) {
      HttpRequest.Builder request = SharedClient.request(uri).version(HttpClient.Version.HTTP_1_1);
      boolean withToken = tokenHelps && uri.resolve("/").equals(hub.resolve("/"));
      if (withToken) {
        request.header("Authorization", "Bearer " + token);
      }
      try (var http = new HttpCall()) {
        HttpResponse.ResponseInfo head = http.send(request::build, deadline());
        Optional<String> location = head.headers().firstValue("Location");
        if (head.statusCode() == 401 && withToken) {
          tokenHelps = false; // An expired token may be refused even for a public file.
        } else if (head.statusCode() / 100 == 3 && location.isPresent()) {
          uri = resolve(uri, location.get(), "the server redirected to an unusable address");
        } else if (head.statusCode() == 200) {
          copy(http, target, bar);
          return;
        } else {
          throw new IOException("the server answered HTTP " + head.statusCode());
        }
      } catch (TimeoutException e) {
        throw new IOException("nothing arrived for " + stallDeadline.toSeconds() + " s", e);
      }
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

  private void copy(HttpCall http, Path target, ProgressBar bar)
      throws IOException, TimeoutException, InterruptedException {
    try (OutputStream out = Files.newOutputStream(target)) {
      long received = 0;
      for (byte[] piece; (piece = read(http)) != null; ) {
        received += piece.length;
        if (received > bytes) {
          throw new IOException("the server sent more than the expected " + bytes + " bytes");
        }
        out.write(piece);
        bar.show(received);
      }
    }
  }

  private byte @Nullable [] read(HttpCall http)
      throws IOException, TimeoutException, InterruptedException {
    try {
      return http.read(deadline());
    } catch (IOException e) {
      throw new IOException("the connection broke", e);
    }
  }

  private long deadline() {
    return System.nanoTime() + stallDeadline.toNanos();
  }
}
