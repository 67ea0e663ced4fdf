package dev.antiphon.providers.internal.catalog;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/// Reads an OpenAI-compatible server's `/models`.
public final class ModelList {
  private static final int MAX_BYTES = 8 << 20;

  private ModelList() {}

  /// The names that it lists, or none if it has no such list or cannot be reached in time.
  public static List<String> of(URI baseUrl, Optional<String> apiKey, Duration timeout) {
    String path = baseUrl.getRawPath().replaceAll("/+$", "") + "/models";
    String query = baseUrl.getRawQuery() == null ? "" : "?" + baseUrl.getRawQuery();
    var request =
        HttpRequest.newBuilder(
            URI.create(baseUrl.getScheme() + "://" + baseUrl.getRawAuthority() + path + query));
    apiKey.ifPresent(key -> request.header("Authorization", "Bearer " + key));
    HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    try {
      byte[] body =
          http.sendAsync(
                  request.build(), BodyHandlers.limiting(BodyHandlers.ofByteArray(), MAX_BYTES))
              .get(timeout.toMillis(), TimeUnit.MILLISECONDS)
              .body();
      return new ObjectMapper()
          .readTree(body)
          .path("data")
          .valueStream()
          .map(model -> model.path("id").asText(""))
          .filter(name -> !name.isBlank())
          .toList();
    } catch (IOException | ExecutionException | TimeoutException _) {
      return List.of();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return List.of();
    } finally {
      http.shutdownNow();
    }
  }
}
