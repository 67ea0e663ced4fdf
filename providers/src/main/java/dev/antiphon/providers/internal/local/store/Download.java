package dev.antiphon.providers.internal.local.store;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/// One GET of a file of known size, which may take any time as long as bytes keep arriving.
record Download(String address, long bytes, Duration stallDeadline) {

  void saveTo(Path target, ProgressBar bar) throws IOException, InterruptedException {
    var client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
    try (OutputStream out = Files.newOutputStream(target)) {
      var response = client.send(request(), HttpResponse.BodyHandlers.ofInputStream());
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

  private HttpRequest request() throws IOException {
    try {
      return HttpRequest.newBuilder(URI.create(address)).timeout(stallDeadline).build();
    } catch (IllegalArgumentException e) {
      throw new IOException("HF_ENDPOINT is not an http or https address", e);
    }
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
