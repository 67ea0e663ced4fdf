package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.internal.doubao.OptionValues.headerValue;

import dev.antiphon.providers.internal.doubao.DoubaoAccount;
import dev.antiphon.providers.internal.http.BaseUrls;
import java.net.URI;
import java.time.Duration;

/// An account with Doubao's speech services, for all the adapters. It is immutable, opens no
/// connection, and never prints a key. Use one for all calls, so that they share its quota.
public final class DoubaoClient {
  private static final URI DEFAULT_BASE = URI.create("https://openspeech.bytedance.com");
  private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);

  final DoubaoAccount account;

  private DoubaoClient(URI base, String apiKey, String appId, String accessKey, Duration timeout) {
    this(new DoubaoAccount(base, apiKey, appId, accessKey, timeout));
  }

  private DoubaoClient(DoubaoAccount account) {
    this.account = account;
  }

  /// An account from the current console.
  ///
  /// @throws IllegalArgumentException if the key is empty or could not be sent in a header
  public static DoubaoClient ofApiKey(String apiKey) {
    return new DoubaoClient(DEFAULT_BASE, headerValue(apiKey, "API key"), "", "", DEFAULT_TIMEOUT);
  }

  /// An account from the old console. Realtime Duplex does not accept one.
  ///
  /// @throws IllegalArgumentException if either is empty or could not be sent in a header
  public static DoubaoClient ofAppId(String appId, String accessKey) {
    return new DoubaoClient(
        DEFAULT_BASE,
        "",
        headerValue(appId, "app id"),
        headerValue(accessKey, "access key"),
        DEFAULT_TIMEOUT);
  }

  /// This client with another server than `https://openspeech.bytedance.com`. WebSockets use `wss`
  /// or `ws` to match.
  ///
  /// @throws IllegalArgumentException if that is not an HTTP URL, or has a query
  public DoubaoClient withBaseUrl(String baseUrl) {
    URI base = BaseUrls.parse(baseUrl.strip());
    if (base.getRawQuery() != null || base.getRawFragment() != null) {
      throw new IllegalArgumentException("The base URL must have no query or fragment");
    }
    return new DoubaoClient(
        base, account.apiKey(), account.appId(), account.accessKey(), account.timeout());
  }

  /// This client with another wait for a connection, a session's start, a send, and each piece of
  /// synthesised audio. The default is 10 seconds.
  public DoubaoClient withTimeout(Duration wait) {
    if (!wait.isPositive() || wait.compareTo(Duration.ofDays(1)) > 0) {
      throw new IllegalArgumentException("The timeout must be above zero and at most a day");
    }
    return new DoubaoClient(account.withTimeout(wait));
  }

  /// The base URL, without the credentials.
  @Override
  public String toString() {
    return account.toString();
  }
}
