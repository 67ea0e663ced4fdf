package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.Server;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Set;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/// Reads `--url` as people give it: with `http` for `ws`, or without the path.
final class ServerUrl implements ITypeConverter<URI> {
  private static final String EXPECTED = "expected a URL such as ws://127.0.0.1:8080/v1/realtime";
  private static final Set<String> LOOPBACK = Set.of("127.0.0.1", "localhost", "[::1]");

  @Override
  public URI convert(String text) {
    URI url;
    try {
      url = new URI(text.strip().replaceFirst("(?i)^http", "ws"));
    } catch (URISyntaxException _) {
      throw new TypeConversionException(EXPECTED);
    }
    if (!String.valueOf(url.getScheme()).matches("(?i)wss?")
        || url.getHost() == null
        || url.getPort() > 65_535
        || url.getUserInfo() != null
        || url.getFragment() != null) {
      throw new TypeConversionException(EXPECTED);
    }
    String query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
    return url.getRawPath().matches("(/v1)?/?") ? url.resolve(Server.REALTIME_PATH + query) : url;
  }

  static boolean isThisMachine(URI url) {
    return LOOPBACK.contains(url.getHost());
  }
}
