package dev.antiphon.providers.internal.streaming;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.providers.internal.http.BaseUrls;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;

/// Where a streaming vendor is, and how it is asked.
///
/// @param vendor its name in messages
/// @param timeout the wait for a request's first content, and for each later piece
/// @param patience how long a healthy socket may leave a request unanswered. The shorter waits are
///   all multiples of it, so that a test can scale them.
public record SocketEndpoint(
    String vendor, URI base, String apiKey, String model, Duration timeout, Duration patience) {

  public SocketEndpoint {
    // The HTTP client would refuse another, and quote it.
    if (!apiKey.matches("[!-~]+")) {
      throw new IllegalArgumentException("The API key must be printable ASCII with no spaces");
    }
    if (model.isBlank()) {
      throw new IllegalArgumentException("The model's name is empty");
    }
    if (!timeout.isPositive()) {
      throw new IllegalArgumentException("The time-out must be positive");
    }
  }

  public static SocketEndpoint of(String vendor, String baseUrl, String apiKey, String model) {
    return new SocketEndpoint(
        vendor,
        BaseUrls.parse(baseUrl),
        apiKey.strip(),
        model,
        Duration.ofSeconds(10),
        Duration.ofSeconds(1));
  }

  public SocketEndpoint withBaseUrl(String url) {
    return new SocketEndpoint(
        vendor, BaseUrls.parse(url.strip()), apiKey, model, timeout, patience);
  }

  public SocketEndpoint withModel(String other) {
    return new SocketEndpoint(vendor, base, apiKey, other.strip(), timeout, patience);
  }

  public SocketEndpoint withTimeout(Duration other) {
    return new SocketEndpoint(vendor, base, apiKey, model, other, patience);
  }

  /// The socket's URL. A parameter in the base URL's own query replaces ours of that name.
  ///
  /// @param path is already encoded. A `/v1` that ends the base URL is not repeated.
  public URI uri(String path, List<Map.Entry<String, String>> parameters) {
    String given = Objects.requireNonNullElse(base.getRawQuery(), "");
    var query = new StringJoiner("&", "?", "").setEmptyValue("");
    for (Map.Entry<String, String> parameter : parameters) {
      if (!("&" + given).contains("&" + parameter.getKey() + "=")) {
        query.add(parameter.getKey() + "=" + encode(parameter.getValue()));
      }
    }
    if (!given.isEmpty()) {
      query.add(given);
    }
    String scheme = base.getScheme().toLowerCase(Locale.ROOT).replace("http", "ws");
    String root = BaseUrls.shown(base).substring(base.getScheme().length());
    return URI.create(scheme + root.replaceFirst("(?<!/)/v1$", "") + path + query);
  }

  /// Text as one value of a query, or one segment of a path.
  public static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  @Override
  public String toString() {
    return model + " of " + vendor + " at " + BaseUrls.shown(base);
  }
}
