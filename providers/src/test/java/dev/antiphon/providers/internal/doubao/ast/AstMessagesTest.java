package dev.antiphon.providers.internal.doubao.ast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.antiphon.providers.internal.doubao.BadMessageException;
import dev.antiphon.providers.internal.doubao.DoubaoAccount;
import dev.antiphon.providers.internal.doubao.ast.proto.Billing;
import dev.antiphon.providers.internal.doubao.ast.proto.TranslateResponse;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/// The expected bytes are what `protoc` makes of the vendor's schema.
class AstMessagesTest {
  private static final HexFormat HEX = HexFormat.of();
  private static final String SUBTITLE =
      "0a0b0a02733110011880dac409108c052206e4bda0e5a5bd28e807309811";
  private static final String USAGE =
      "0a2d0a0273311880dac40922024f4b2a1e0a190a12696e7075745f617564696f5f746f6b656e731500008040108005109a01";

  @Test
  void requestsAreEncodedByteForByte() {
    var config =
        new AstConfig(
            new DoubaoAccount(URI.create("http://127.0.0.1:1"), "k", "", "", Duration.ZERO));
    config.source = "zh";
    config.target = "en";
    config.hotWords = List.of("a");

    assertThat(HEX.formatHex(AstRequests.start("s1", "u1", config)))
        .isEqualTo(
            "0a043202733110641a040a027531221122037761762a0372617738807d401048012a1022086f67675f6f707573"
                + "3880f702480132130a0373327312027a681a02656ea206034a01613800");
    assertThat(HEX.formatHex(AstRequests.audio("s1", HEX.parseHex("0100ff7f"))))
        .isEqualTo("0a043202733110c801220672040100ff7f");
    assertThat(HEX.formatHex(AstRequests.finish("s1"))).isEqualTo("0a04320273311066");
  }

  @Test
  void responsesAreDecodedAndUnknownFieldsSkipped() {
    TranslateResponse subtitle = AstSession.decode(HEX.parseHex(SUBTITLE + "38014a027a68"));
    TranslateResponse usage = AstSession.decode(HEX.parseHex(USAGE));

    assertThat(
            List.of(
                subtitle.getEventValue(),
                subtitle.getMeta().getStatusCode(),
                subtitle.getText(),
                subtitle.getStartMillis(),
                subtitle.getEndMillis()))
        .containsExactly(652, 20_000_000, "你好", 1_000, 2_200);
    Billing billing = usage.getMeta().getBilling();
    assertThat(
            List.of(
                usage.getEventValue(), usage.getMeta().getMessage(), billing.getDurationMillis()))
        .containsExactly(154, "OK", 640L);
    assertThat(billing.getItemsList())
        .extracting(Billing.Item::getUnit, Billing.Item::getQuantity)
        .containsExactly(tuple("input_audio_tokens", 4f));
  }

  @Test
  void aSubtitleThatIsNotUtf8IsStillRead() {
    assertThat(AstSession.decode(HEX.parseHex("108b05220261e4")).getText()).isEqualTo("a\ufffd");
  }

  @Test
  void damageGivesAResponseOrATypedError() {
    var random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] wire = HEX.parseHex(i % 2 == 0 ? SUBTITLE : USAGE);
      wire[random.nextInt(wire.length)] = (byte) random.nextInt();
      try {
        assertThat(
                AstSession.decode(Arrays.copyOf(wire, wire.length - random.nextInt(2)))
                    .getData()
                    .size())
            .isLessThan(wire.length);
      } catch (BadMessageException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1_000, 19_000);
  }

  @Test
  void anOversizedLengthAndEndlessNestingAreTypedErrors() {
    for (String wire : List.of("1affffffff07", "1affffffff0f", "7b".repeat(100_000))) {
      assertThatThrownBy(() -> AstSession.decode(HEX.parseHex(wire)))
          .isInstanceOf(BadMessageException.class);
    }
  }
}
