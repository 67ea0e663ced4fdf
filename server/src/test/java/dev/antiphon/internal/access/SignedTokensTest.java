package dev.antiphon.internal.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SignedTokensTest {
  private final SignedTokens tokens = new SignedTokens("secret");

  @Test
  void aTokenHoldsForItsSecretPurposeAndSubjectAlone() {
    String token = tokens.issue("device", "aa:bb");

    assertThat(token).matches("[\\w.-]{1,64}");
    assertThat(new SignedTokens("secret").accepts(token, "device", "aa:bb")).isTrue();
    assertThat(new SignedTokens("other").accepts(token, "device", "aa:bb")).isFalse();
    assertThat(tokens.accepts(token, "stream", "aa:bb")).isFalse();
    assertThat(tokens.accepts(token, "device", "aa:bc")).isFalse();
    assertThat(tokens.accepts(token, "devicea", "a:bb")).isFalse();
  }

  @Test
  void anExpiryCannotBeMoved() {
    String live = tokens.issue("p", "s", Instant.now().plusSeconds(3_600));
    String dead = tokens.issue("p", "s", Instant.now().minusSeconds(1));

    assertThat(tokens.accepts(live, "p", "s")).isTrue();
    assertThat(tokens.accepts(dead, "p", "s")).isFalse();
    assertThat(tokens.accepts("9" + dead, "p", "s")).isFalse();
  }

  @Test
  void whatIsNoTokenIsRefused() {
    for (String text : new String[] {"", ".", "x.y", "1", "9".repeat(30) + ".x", "9999999999."}) {
      assertThat(tokens.accepts(text, "p", "s")).as(text).isFalse();
    }
  }

  @Test
  void withNoSecretTokensLastAsLongAsTheKeys() {
    String token = SignedTokens.derivedFrom(Set.of("a", "b")).issue("p", "s");
    String keyless = SignedTokens.derivedFrom(Set.of()).issue("p", "s");

    assertThat(SignedTokens.derivedFrom(Set.of("b", "a")).accepts(token, "p", "s")).isTrue();
    assertThat(SignedTokens.derivedFrom(Set.of("a")).accepts(token, "p", "s")).isFalse();
    assertThat(SignedTokens.derivedFrom(Set.of()).accepts(keyless, "p", "s")).isFalse();
  }
}
