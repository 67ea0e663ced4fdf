package dev.antiphon.providers.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.antiphon.media.StreamException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Chooses a request's proxy by `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. Where the environment
/// names none, the JVM's own choice holds. Immutable.
public final class Proxies extends ProxySelector {
  /// The JDK reads this once, when its HTTP client is first used.
  private static final String TUNNEL_SCHEMES = "jdk.http.auth.tunneling.disabledSchemes";

  private static final Proxies OF_PROCESS = new Proxies(System.getenv());

  static {
    // By default the JDK drops a password for a tunnel, although the user gave it for just that.
    if (System.getProperty(TUNNEL_SCHEMES) == null
        && (OF_PROCESS.https + OF_PROCESS.http).contains("@")) {
      System.setProperty(TUNNEL_SCHEMES, "");
    }
  }

  private final String https;
  private final String http;
  private final NoProxy exceptions;

  Proxies(Map<String, String> environment) {
    https = variable(environment, "HTTPS_PROXY");
    http = variable(environment, "HTTP_PROXY");
    exceptions = new NoProxy(variable(environment, "NO_PROXY"));
  }

  public static Proxies ofProcess() {
    return OF_PROCESS;
  }

  /// The `Proxy-Authorization` header for a request, if its proxy's URL has a user.
  ///
  /// @throws StreamException if that URL cannot be used, since going direct may be forbidden
  public Optional<String> authorization(URI target) {
    return Optional.ofNullable(proxyFor(target))
        .map(URI::getUserInfo)
        .map(user -> user.contains(":") ? user : user + ":")
        .map(user -> "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8)));
  }

  /// What a 407 means.
  static ProtocolException refusal() {
    return new ProtocolException("the proxy wants a valid user and password");
  }

  /// For a message: ` through the proxy in HTTPS_PROXY`, or empty.
  public String describeRoute(URI target) {
    return proxyFor(target) == null ? "" : " through the proxy in " + variableFor(target);
  }

  @Override
  public List<Proxy> select(URI target) {
    URI proxy = proxyFor(target);
    if (proxy != null) {
      int port = proxy.getPort() < 0 ? 80 : proxy.getPort();
      return List.of(new Proxy(Proxy.Type.HTTP, new InetSocketAddress(proxy.getHost(), port)));
    }
    ProxySelector ofJvm = ProxySelector.getDefault();
    return ofJvm == null || isExcepted(target) ? List.of(Proxy.NO_PROXY) : ofJvm.select(target);
  }

  @Override
  public void connectFailed(URI target, SocketAddress proxy, IOException failure) {}

  private @Nullable URI proxyFor(URI target) {
    String url = isSecure(target) ? https : http;
    if (url.isEmpty() || isExcepted(target)) {
      return null;
    }
    try {
      var proxy = new URI(url.contains("://") ? url : "http://" + url);
      if ("http".equalsIgnoreCase(proxy.getScheme())
          && proxy.getHost() != null
          && proxy.getPort() <= 65_535) {
        return proxy;
      }
    } catch (URISyntaxException _) {
      // Its message would quote the password.
    }
    throw new StreamException(
        variableFor(target)
            + " must be http://host:port, or http://user:password@host:port with signs in the"
            + " password percent-encoded",
        "proxy",
        false,
        null);
  }

  private boolean isExcepted(URI target) {
    int usualPort = isSecure(target) ? 443 : 80;
    return exceptions.covers(
        String.valueOf(target.getHost()), target.getPort() < 0 ? usualPort : target.getPort());
  }

  private static String variableFor(URI target) {
    return isSecure(target) ? "HTTPS_PROXY" : "HTTP_PROXY";
  }

  private static boolean isSecure(URI target) {
    return "https".equalsIgnoreCase(target.getScheme())
        || "wss".equalsIgnoreCase(target.getScheme());
  }

  /// Lower case wins, as in curl.
  private static String variable(Map<String, String> environment, String name) {
    String lower = environment.getOrDefault(name.toLowerCase(Locale.ROOT), "").strip();
    return lower.isEmpty() ? environment.getOrDefault(name, "").strip() : lower;
  }
}
