package dev.antiphon.providers.internal.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.internal.http.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class BinaryFrameTest {
  private static final HexFormat HEX = HexFormat.of();

  @Test
  void thePublishedAndDerivedFramesAreReproduced() throws Exception {
    JsonNode vectors =
        Json.parse(Files.readAllBytes(Prerequisites.outsideData("../protocols/doubao-frames.json")))
            .path("frames");
    assertThat(vectors).hasSizeGreaterThan(20);
    for (JsonNode vector : vectors) {
      byte[] wire = HEX.parseHex(vector.path("hex").asText());
      JsonNode fields = vector.path("decoded");
      BinaryFrame expected = frameOf(fields);
      String check = vector.path("check").asText();
      if (check.equals("reject")) {
        assertThatThrownBy(() -> BinaryFrame.decode(wire)).isInstanceOf(BadMessageException.class);
        int missing = fields.path("payload_size").asInt() - expected.payload().length;
        assertThat(BinaryFrame.decode(Arrays.copyOf(wire, wire.length + missing)))
            .usingRecursiveComparison()
            .ignoringFields("payload")
            .isEqualTo(expected);
        continue;
      }
      assertThat(BinaryFrame.decode(wire))
          .as(vector.path("name").asText())
          .usingRecursiveComparison()
          .isEqualTo(expected);
      assertThat(expected.isLast()).isEqualTo(fields.path("last").asBoolean());
      if (check.equals("roundtrip")) {
        assertThat(expected.encode()).as(vector.path("name").asText()).isEqualTo(wire);
      }
    }
  }

  private static BinaryFrame frameOf(JsonNode fields) {
    return new BinaryFrame(
        fields.path("message_type").asInt(),
        fields.path("flags").asInt(),
        fields.path("serialization").asInt() == 1,
        fields.path("error_code").asLong(),
        fields.path("sequence").asInt(),
        fields.path("event").asInt(),
        fields.path("session_id").asText(fields.path("connect_id").asText()),
        fields.has("payload_hex")
            ? HEX.parseHex(fields.path("payload_hex").asText())
            : fields.path("payload_text").asText().getBytes(UTF_8));
  }

  @Test
  void theClientsFramesBeginAsTheServiceExpects() {
    assertThat(
            Stream.of(
                    BinaryFrame.request(Json.object()),
                    BinaryFrame.audio(new byte[] {7, 0}, false),
                    BinaryFrame.audio(new byte[0], true),
                    BinaryFrame.event(1, "s", Json.object()),
                    BinaryFrame.audioEvent(200, "s", new byte[] {7}))
                .map(frame -> HEX.formatHex(frame.encode())))
        .containsExactly(
            "11101000000000027b7d",
            "11200000000000020700",
            "1122000000000000",
            "1114100000000001000000027b7d",
            "11240000000000c800000001730000000107");
  }

  private static byte[] anyFrame(Random random) {
    byte[] payload = new byte[random.nextInt(60)];
    random.nextBytes(payload);
    return new BinaryFrame(
            random.nextInt(16),
            random.nextInt(8),
            random.nextBoolean(),
            45_000_000,
            random.nextInt(),
            random.nextInt(600),
            "会话",
            payload)
        .encode();
  }

  @Test
  void everyFrameSurvivesARoundTripAndNoPartOfOneIsAccepted() throws Exception {
    var random = new Random(1);
    for (int i = 0; i < 2_000; i++) {
      byte[] wire = anyFrame(random);
      assertThat(BinaryFrame.decode(wire).encode()).isEqualTo(wire);
      byte[] cut = Arrays.copyOf(wire, random.nextInt(wire.length));
      assertThatThrownBy(() -> BinaryFrame.decode(cut)).isInstanceOf(BadMessageException.class);
    }
  }

  @Test
  void damageGivesAFrameOrATypedError() throws Exception {
    var random = new Random(2);
    byte[] gzipped = gzipped(1_000);
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] wire = i % 4 == 0 ? gzipped.clone() : anyFrame(random);
      for (int hits = random.nextInt(1, 4); hits > 0; hits--) {
        wire[random.nextInt(wire.length)] = (byte) random.nextInt();
      }
      try {
        assertThat(BinaryFrame.decode(wire).payload().length).isLessThanOrEqualTo(1_000);
      } catch (BadMessageException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(1_000, 19_000);
  }

  @Test
  void anOversizedLengthIsRefusedBeforeAnythingIsAllocated() {
    var random = new Random(3);
    for (int i = 0; i < 1_000; i++) {
      byte[] wire = BinaryFrame.event(100, "s", Json.object()).encode();
      ByteBuffer.wrap(wire).putInt(random.nextBoolean() ? 8 : 13, random.nextInt() | 0x100);
      assertThatThrownBy(() -> BinaryFrame.decode(wire))
          .isInstanceOf(BadMessageException.class)
          .hasMessageContaining("declares");
    }
  }

  @Test
  void gzipMayInflateToTheLimitAndNoFurther() throws Exception {
    assertThat(BinaryFrame.decode(gzipped(BinaryFrame.MAX_INFLATED_BYTES)).payload())
        .hasSize(BinaryFrame.MAX_INFLATED_BYTES);
    for (int excess : new int[] {1, new Random(4).nextInt(32 << 20)}) {
      byte[] bomb = gzipped(BinaryFrame.MAX_INFLATED_BYTES + excess);
      assertThatThrownBy(() -> BinaryFrame.decode(bomb))
          .isInstanceOf(BadMessageException.class)
          .hasMessageContaining("4 MiB");
    }
  }

  private static byte[] gzipped(int zeros) throws IOException {
    var packed = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(packed)) {
      gzip.write(new byte[zeros]);
    }
    byte[] wire = BinaryFrame.audio(packed.toByteArray(), false).encode();
    wire[2] = 1;
    return wire;
  }
}
