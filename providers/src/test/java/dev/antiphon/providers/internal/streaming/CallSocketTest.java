package dev.antiphon.providers.internal.streaming;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.Scope;
import dev.antiphon.providers.cartesia.CartesiaSynthesizer;
import dev.antiphon.providers.internal.session.SynthesisSession;
import dev.antiphon.providers.testing.streaming.CartesiaSimulator;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Reconnection, with no request to drive it. A busy machine can only lengthen the waits.
@Execution(ExecutionMode.CONCURRENT)
class CallSocketTest {
  @AutoClose private final CartesiaSimulator vendor = new CartesiaSimulator();
  @AutoClose private final Scope call = new Scope();

  private SynthesisSession open() {
    return SynthesisSession.open(
        new CartesiaSynthesizer(CartesiaSimulator.API_KEY).withBaseUrl(vendor.baseUrl()), call);
  }

  @Test
  void aSocketThatTheVendorClosesForIdlingIsMadeAgain() {
    vendor.idleLimit(Duration.ofMillis(50));
    open();
    vendor.connection(1);
  }

  @ParameterizedTest
  @CsvSource({"503, 3, 750", "429, 2, 2000"})
  void aVendorThatIsDownIsTriedAtLongerGapsOrAsItAsks(int status, int tries, int leastMillis) {
    for (int refused = 1; refused < tries; refused++) {
      vendor.refuseNextUpgrade(status);
    }
    long start = System.nanoTime();

    open();

    vendor.connection(0);
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofMillis(leastMillis));
  }

  @Test
  void aRefusedKeyIsTriedAgainOnlyByARequest() throws Exception {
    vendor.refuseNextUpgrade(401);
    SynthesisSession session = open();
    vendor.await("the refusal", () -> vendor.upgrades() == 1);
    Thread.sleep(800); // Longer than the first wait could be.
    assertThat(vendor.upgrades()).isOne();

    session.speak("Hello.", call.child(), (_, _) -> {});

    assertThat(vendor.upgrades()).isEqualTo(2);
  }
}
