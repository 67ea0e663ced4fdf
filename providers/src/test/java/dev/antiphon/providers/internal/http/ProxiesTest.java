package dev.antiphon.providers.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Which proxy is chosen. Nothing is connected to.
class ProxiesTest {

  /// The proxy's port, or 0 for none.
  private static int portFor(String url, Map<String, String> environment) {
    var address = new Proxies(environment).select(URI.create(url)).getFirst().address();
    return address instanceof InetSocketAddress proxy ? proxy.getPort() : 0;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          https://a.test           | ''                  | 3128
          wss://a.test             | ''                  | 3128
          http://a.test            | ''                  | 0
          https://localhost:8000   | ''                  | 0
          https://127.0.0.2        | ''                  | 0
          https://[::1]            | ''                  | 0
          https://a.test           | *                   | 0
          https://b.A.test         | x.test, a.TEST      | 0
          https://a.test           | .a.test             | 0
          https://b.a.test         | *.a.test            | 0
          https://ba.test          | a.test,             | 3128
          https://a.test           | a.test:443          | 0
          https://a.test:8443      | a.test:443          | 3128
          https://192.0.2.7        | 192.0.2.0/24        | 0
          https://192.0.2.200      | 192.0.2.0/25,2.200  | 3128
          https://[2001:db8::1]    | 2001:db8::/32       | 0
          https://[2001:db8::1]:81 | [2001:db8::1]:81    | 0
          """)
  void takesTheProxyUnlessTheHostIsLocalOrListed(String url, String exceptions, int port) {
    assertThat(portFor(url, Map.of("HTTPS_PROXY", "127.0.0.1:3128", "no_proxy", exceptions)))
        .isEqualTo(port);
  }

  @Test
  void lowerCaseWins() {
    var both = Map.of("HTTPS_PROXY", "http://127.0.0.1:1", "https_proxy", "http://127.0.0.1:2/");
    assertThat(portFor("https://a.test", both)).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"socks5://ann:secret@127.0.0.1:1080", "http://ann:my secret@127.0.0.1"})
  void anUnusableProxyIsNeitherPassedByNorShown(String url) {
    var environment = Map.of("HTTPS_PROXY", url);
    assertThatThrownBy(() -> portFor("https://a.test", environment))
        .hasMessageContaining("HTTPS_PROXY")
        .hasMessageNotContaining("secret")
        .hasNoCause();
    assertThat(portFor("https://localhost", environment)).isZero();
  }
}
