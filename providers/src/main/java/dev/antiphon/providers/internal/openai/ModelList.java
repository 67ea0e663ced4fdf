package dev.antiphon.providers.internal.openai;

import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.http.BaseUrls;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/// Reads an OpenAI-compatible server's `/models`.
public final class ModelList {
  private static final int MAX_BYTES = 8 << 20;

  private ModelList() {}

  /// The names that it lists, or none if it has no such list or cannot be reached in time.
  public static List<String> of(URI baseUrl, Optional<String> apiKey, Duration timeout) {
    URI uri = BaseUrls.resolve(baseUrl, "/models");
    var endpoint = new ApiEndpoint("The model list", uri, apiKey.orElse(""), new Quirks());
    long deadline = System.nanoTime() + timeout.toNanos();
    try (var request = new ApiRequest(endpoint, MAX_BYTES, timeout).withDeadline(deadline)) {
      request.get();
      return request
          .readJson()
          .path("data")
          .valueStream()
          .map(model -> model.path("id").asText(""))
          .filter(name -> !name.isBlank())
          .toList();
    } catch (StreamException _) {
      return List.of();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return List.of();
    }
  }
}
