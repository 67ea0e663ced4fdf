package dev.antiphon.providers.internal.catalog;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.antiphon.providers.internal.http.Exchange;
import dev.antiphon.providers.internal.http.SharedClient;
import dev.antiphon.providers.internal.openai.Quirks;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeoutException;

/// Reads an OpenAI-compatible server's `/models`.
public final class ModelList {
  private static final int MAX_BYTES = 8 << 20;

  private ModelList() {}

  /// The names that it lists, or none if it has no such list or cannot be reached in time.
  public static List<String> of(URI baseUrl, Optional<String> apiKey, Duration timeout) {
    String path = baseUrl.getRawPath().replaceAll("/+$", "") + "/models";
    String query = baseUrl.getRawQuery() == null ? "" : "?" + baseUrl.getRawQuery();
    URI uri = URI.create(baseUrl.getScheme() + "://" + baseUrl.getRawAuthority() + path + query);
    long deadline = System.nanoTime() + timeout.toNanos();
    var json = new ObjectMapper();
    Quirks.Attempts attempts = new Quirks().attempts(apiKey.orElse(""), json.createObjectNode());
    try (var exchange = new Exchange()) {
      int status;
      String body;
      do {
        var request = attempts.authorize(SharedClient.request(uri)).build();
        status = exchange.send(request, deadline).statusCode();
        body = read(exchange, deadline);
      } while (attempts.adaptTo(status, body) && exchange.reset());
      return json.readTree(body)
          .path("data")
          .valueStream()
          .map(model -> model.path("id").asText(""))
          .filter(name -> !name.isBlank())
          .toList();
    } catch (IOException | TimeoutException _) {
      return List.of();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return List.of();
    }
  }

  private static String read(Exchange exchange, long deadline)
      throws IOException, TimeoutException, InterruptedException {
    var body = new ByteArrayOutputStream();
    for (byte[] bytes; (bytes = exchange.read(deadline)) != null; ) {
      if (body.size() + bytes.length > MAX_BYTES) {
        throw new IOException("The list is too long");
      }
      body.writeBytes(bytes);
    }
    return body.toString(StandardCharsets.UTF_8);
  }
}
