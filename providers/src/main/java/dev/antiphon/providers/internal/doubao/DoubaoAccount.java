package dev.antiphon.providers.internal.doubao;

import dev.antiphon.providers.internal.http.BaseUrls;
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
    String rest = BaseUrls.shown(base).substring(scheme.length());
    return URI.create(
        (service == Service.TTS ? scheme : scheme.replace("http", "ws")) + rest + service.path);
  }

  /// What must be kept out of messages.
  String secret() {
    return apiKey.isEmpty() ? accessKey : apiKey;
  }

  @Override
  public String toString() {
    return "Doubao at " + base;
  }
}
