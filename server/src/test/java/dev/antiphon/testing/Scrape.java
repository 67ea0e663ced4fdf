package dev.antiphon.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/// What a server's `/metrics` said at one moment.
public record Scrape(String text) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();

  /// Headers are names and values in turn.
  public static Scrape of(int port, String... headers) {
    HttpResponse<String> answer = request("GET", port, "/metrics", headers);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return new Scrape(answer.body());
  }

  public static HttpResponse<String> request(
      String method, int port, String path, String... headers) {
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .timeout(Duration.ofMinutes(1));
    if (headers.length > 0) {
      request.headers(headers);
    }
    try {
      return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /// The sum of the series that a selector such as `name a=b c=d` picks. There must be one.
  public double sum(String selector) {
    List<String> series = series(selector);
    assertThat(series).as(selector).isNotEmpty();
    return series.stream()
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  public List<String> series(String selector) {
    String[] parts = selector.split(" ", -1);
    return text.lines()
        .filter(line -> line.startsWith(parts[0] + " ") || line.startsWith(parts[0] + "{"))
        .filter(
            line ->
                Arrays.stream(parts, 1, parts.length)
                    .allMatch(label -> line.contains(label.replace("=", "=\"") + "\"")))
        .toList();
  }
}
