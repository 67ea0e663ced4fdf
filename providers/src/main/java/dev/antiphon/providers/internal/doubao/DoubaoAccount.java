package dev.antiphon.providers.internal.doubao;

import java.net.URI;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/// Where the services are and how to sign in: `apiKey`, or else `appId` with `accessKey`.
///
/// @param limiters shared by all its calls, since the quotas are the account's
public record DoubaoAccount(
    URI base,
    String apiKey,
    String appId,
    String accessKey,
    Duration timeout,
    Map<Service, StartLimiter> limiters) {

  public DoubaoAccount(URI base, String apiKey, String appId, String accessKey, Duration timeout) {
    this(base, apiKey, appId, accessKey, timeout, new ConcurrentHashMap<>());
  }

  public DoubaoAccount withTimeout(Duration other) {
    return new DoubaoAccount(base, apiKey, appId, accessKey, other, limiters);
  }

  StartLimiter limiter(Service service) {
    return limiters.computeIfAbsent(service, _ -> new StartLimiter());
  }

  /// The service's URL, with `ws` or `wss` if it speaks WebSocket.
  public URI uri(Service service) {
    String scheme = base.getScheme().toLowerCase(Locale.ROOT);
    return URI.create(
        (service == Service.TTS ? scheme : scheme.replace("http", "ws"))
            + "://"
            + base.getRawAuthority()
            + base.getRawPath().replaceAll("/+$", "")
            + service.path);
  }

  /// The text without any key that a server echoed in it.
  String redact(String text) {
    return text.replace(apiKey.isEmpty() ? accessKey : apiKey, "[key]");
  }

  @Override
  public String toString() {
    return "Doubao at " + base;
  }
}
