package dev.antiphon.providers.openai;

import dev.antiphon.providers.internal.http.BaseUrls;
import dev.antiphon.providers.internal.openai.ApiEndpoint;
import dev.antiphon.providers.internal.openai.ApiRequest;
import java.net.URI;
import java.time.Duration;
import java.util.regex.Pattern;

/// Where an OpenAI-compatible model is, and how long to wait for it. Immutable.
///
/// The clients of one endpoint share what they learn from its refusals, so keep it for all calls.
public final class OpenAiEndpoint {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);
  private static final Pattern KEY = Pattern.compile("[!-~]*");

  private final URI base;
  private final String apiKey;
  private final Duration timeout;
  final String model;
  final EndpointState state;

  private OpenAiEndpoint(
      URI base, String model, String apiKey, Duration timeout, EndpointState state) {
    this.base = base;
    this.model = model;
    this.apiKey = apiKey;
    this.timeout = timeout;
    this.state = state;
  }

  /// A model that needs no key.
  ///
  /// @param baseUrl ends in `/v1` or the vendor's equivalent, such as `http://localhost:11434/v1`
  /// @throws IllegalArgumentException if that is not an HTTP URL, or the model is blank
  public static OpenAiEndpoint of(String baseUrl, String model) {
    URI uri = BaseUrls.parse(baseUrl.strip());
    if (model.isBlank()) {
      throw new IllegalArgumentException("The model's name is empty");
    }
    return new OpenAiEndpoint(uri, model.strip(), "", DEFAULT_TIMEOUT, new EndpointState(model));
  }

  /// This endpoint with a bearer key; an empty one sends none.
  public OpenAiEndpoint withApiKey(String key) {
    if (!KEY.matcher(key.strip()).matches()) {
      throw new IllegalArgumentException("The API key holds a space or a non-ASCII character");
    }
    return new OpenAiEndpoint(base, model, key.strip(), timeout, new EndpointState(model));
  }

  /// This endpoint with another wait for an answer's first content, and for each later piece. The
  /// default is 10 seconds.
  public OpenAiEndpoint withTimeout(Duration wait) {
    if (!wait.isPositive() || wait.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException("The timeout must be above zero and at most a day");
    }
    return new OpenAiEndpoint(base, model, apiKey, wait, state);
  }

  /// The model and base URL, without the key.
  @Override
  public String toString() {
    return model + " at " + BaseUrls.shown(base);
  }

  ApiRequest request(String path, int maxBytes) {
    var endpoint = new ApiEndpoint(this + path, BaseUrls.resolve(base, path), apiKey, state.quirks);
    return new ApiRequest(endpoint, maxBytes, timeout);
  }
}
