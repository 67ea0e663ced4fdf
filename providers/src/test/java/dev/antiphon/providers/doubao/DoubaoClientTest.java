package dev.antiphon.providers.doubao;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.providers.internal.doubao.Service;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DoubaoClientTest {
  @Test
  void neitherItNorItsAdaptersPrintAKey() {
    for (var client :
        List.of(DoubaoClient.ofApiKey("secret"), DoubaoClient.ofAppId("1", "secret"))) {
      assertThat(
              List.of(
                  client,
                  new DoubaoRecognizer(client),
                  DoubaoSynthesizer.seed(client),
                  new DoubaoTranslator(client)))
          .allSatisfy(
              printed ->
                  assertThat(printed.toString())
                      .contains("https://openspeech.bytedance.com")
                      .doesNotContain("secret"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {" ", "se cret", "se\r\nX-Other: cret", "sécret"})
  void aKeyThatIsNoHeaderIsRefusedWithoutBeingQuoted(String key) {
    assertThatThrownBy(() -> DoubaoClient.ofApiKey(key))
        .hasMessageContaining("API key")
        .hasMessageNotContaining("cret");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "secret",
        "wss://127.0.0.1",
        "http://me:secret@127.0.0.1",
        "http://127.0.0.1?key=secret"
      })
  void aWrongBaseUrlIsRefusedWithoutBeingQuoted(String url) {
    assertThatThrownBy(() -> DoubaoClient.ofApiKey("k").withBaseUrl(url))
        .hasMessageContaining("base URL")
        .hasMessageNotContaining("secret");
  }

  @Test
  void theSocketsSchemeFollowsTheBaseUrl() {
    var client = DoubaoClient.ofApiKey(" k\n").withBaseUrl("HTTPS://127.0.0.1:1/proxy/");

    assertThat(client.account.uri(Service.AST))
        .hasToString("wss://127.0.0.1:1/proxy/api/v4/ast/v2/translate");
    assertThat(client.account.apiKey()).isEqualTo("k");
  }
}
