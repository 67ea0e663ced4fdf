package dev.antiphon.providers.internal.http;

import java.net.URI;
import java.net.URISyntaxException;

/// The URL that a user gives for a provider.
public final class BaseUrls {
  private BaseUrls() {}

  /// The messages leave the URL out, since a mistyped one may be a key.
  public static URI parse(String url) {
    URI uri;
    try {
      uri = new URI(url);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException("The base URL is malformed: " + e.getReason());
    }
    if (!"http".equalsIgnoreCase(uri.getScheme()) && !"https".equalsIgnoreCase(uri.getScheme())) {
      throw new IllegalArgumentException("The base URL must start with http:// or https://");
    }
    if (uri.getHost() == null || uri.getPort() > 65_535) {
      throw new IllegalArgumentException(
          "The base URL needs a valid port, and a host of letters, digits, dots and hyphens");
    }
    if (uri.getRawUserInfo() != null) {
      throw new IllegalArgumentException("The base URL must hold no password; set the API key");
    }
    return uri;
  }

  /// The base URL to show: without a trailing slash or the query, which may hold a secret.
  public static String shown(URI base) {
    return base.getScheme()
        + "://"
        + base.getRawAuthority()
        + base.getRawPath().replaceAll("/+$", "");
  }

  /// The base URL with `path` added, before its query.
  public static URI resolve(URI base, String path) {
    String query = base.getRawQuery() == null ? "" : "?" + base.getRawQuery();
    return URI.create(shown(base) + path + query);
  }
}
