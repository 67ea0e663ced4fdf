package dev.antiphon.internal.access;

import dev.antiphon.internal.transport.Handshake;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Decides which web pages may call. Immutable.
public final class Origins {
  /// Every page if the server has keys, and otherwise those of this machine.
  public static final Origins UNLISTED = new Origins(Set.of(), null);

  private static final Pattern LOOPBACK =
      Pattern.compile(
          "(https?|wss?)://(([a-z0-9.-]+\\.)?localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d{1,5})?",
          Pattern.CASE_INSENSITIVE);
  private static final Pattern DEFAULT_PORT = Pattern.compile("^(http:.*):80$|^(https:.*):443$");

  /// Found in the name of a header that proxies, tunnels or CDNs add.
  private static final Pattern PROXY_HEADER =
      Pattern.compile(
          "forwarded|^via$|^cdn-loop$|^x-(original|real(?!time)|remote|scheme)"
              + "|(client|connecting|originating|proxyuser)-?ip"
              + "|^(x-)?(cf|cloudfront|envoy|fastly|fly|ngrok|tailscale|amzn|azure|arr|varnish)(-|$)",
          Pattern.CASE_INSENSITIVE);

  private final Set<String> listed;
  private final @Nullable String publicOrigin;

  public Origins(Set<String> listed, @Nullable PublicUrl publicUrl) {
    this.listed = listed.stream().map(Origins::normalized).collect(Collectors.toUnmodifiableSet());
    publicOrigin =
        publicUrl == null
            ? null
            : normalized(publicUrl.base().getScheme() + "://" + publicUrl.base().getRawAuthority());
  }

  /// In a browser's form: lower case, with no default port.
  private static String normalized(String origin) {
    return DEFAULT_PORT.matcher(origin.toLowerCase(Locale.ROOT)).replaceFirst("$1$2");
  }

  boolean areListed() {
    return !listed.isEmpty();
  }

  /// Without keys, a page's being on the request's own host proves nothing: anyone can point a name
  /// at loopback.
  boolean allow(Handshake request, boolean keyless) {
    String header = request.header("Origin");
    if (header == null) {
      return true;
    }
    String origin = normalized(header);
    boolean trusted = !keyless || LOOPBACK.matcher(origin).matches();
    return listed.contains(origin) || (trusted && (listed.isEmpty() || isOwn(origin, request)));
  }

  private boolean isOwn(String origin, Handshake request) {
    String host = request.header("Host");
    return origin.equals(publicOrigin)
        || origin.equals(normalized("http://" + host))
        || origin.equals(normalized("https://" + host));
  }

  /// Whether a request to a loopback server shows no sign of a tunnel, a proxy or a foreign page.
  public static boolean isFromThisMachine(Handshake request) {
    return !isForeignPage(request) && isDirect(request);
  }

  /// Whether it shows no sign of a tunnel or a proxy.
  static boolean isDirect(Handshake request) {
    return LOOPBACK.matcher("http://" + request.header("Host")).matches()
        && request.headerNames().stream().noneMatch(PROXY_HEADER.asPredicate());
  }

  public static boolean isForeignPage(Handshake request) {
    String origin = request.header("Origin");
    return origin != null && !LOOPBACK.matcher(origin).matches();
  }
}
