package dev.antiphon.providers.testing.doubao;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.testing.Prerequisites;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javazoom.jl.decoder.Bitstream;
import javazoom.jl.decoder.BitstreamException;
import javazoom.jl.decoder.Header;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulatorCodecsTest {
  private static final HexFormat HEX = HexFormat.of();

  @Test
  void framesMatchThePublishedVectors() throws IOException {
    JsonNode vectors =
        Json.parse(
            Files.readAllBytes(Prerequisites.outsideData("../protocols/doubao-frames.json")));
    assertThat(vectors.path("frames")).hasSizeGreaterThan(20);
    for (JsonNode vector : vectors.path("frames")) {
      byte[] bytes = HEX.parseHex(vector.path("hex").asText());
      String check = vector.path("check").asText();
      if (check.equals("reject")) {
        assertThatThrownBy(() -> Frame.decode(bytes)).isInstanceOf(Refused.class);
        continue;
      }
      JsonNode fields = vector.path("decoded");
      Frame expected =
          new Frame(
              fields.path("message_type").asInt(),
              fields.path("flags").asInt(),
              fields.path("serialization").asInt() == 1,
              fields.path("compression").asInt() == 1,
              fields.path("error_code").asInt(fields.path("sequence").asInt()),
              fields.path("event").asInt(),
              fields.path("session_id").asText(fields.path("connect_id").asText()),
              fields.has("payload_hex")
                  ? HEX.parseHex(fields.path("payload_hex").asText())
                  : fields.path("payload_text").asText().getBytes(UTF_8));
      assertThat(Frame.decode(bytes)).usingRecursiveComparison().isEqualTo(expected);
      if (check.equals("roundtrip")) {
        assertThat(expected.encode()).isEqualTo(bytes);
      } else {
        assertThat(Frame.decode(expected.encode())).usingRecursiveComparison().isEqualTo(expected);
      }
    }
  }

  @Test
  void protobufMatchesTheGoldenMessages() throws IOException {
    String sheet = Files.readString(Prerequisites.outsideData("../protocols/doubao-ast.md"));
    var rows = Pattern.compile("(?m)^\\| (Request|Response) (\\d+) .*`(\\p{XDigit}+)` \\|$");
    var messages = new HashMap<Integer, JsonNode>();
    for (var row : rows.matcher(sheet).results().toList()) {
      JsonNode message = Proto.decode(row.group(1), HEX.parseHex(row.group(3)));
      assertThat(HEX.formatHex(Proto.encode(row.group(1), message))).isEqualTo(row.group(3));
      messages.put(message.path("event").asInt(), message);
    }
    assertThat(messages).containsOnlyKeys(100, 200, 102, 652, 154);
    AstRules.checkStart(messages.get(100));
    assertThat(messages.get(100).at("/request/corpus/hot_words_list/0").asText()).isEqualTo("a");
    assertThat(messages.get(200).at("/source_audio/binary_data").binaryValue())
        .isEqualTo(HEX.parseHex("0100ff7f"));
    assertThat(messages.get(652).path("text").asText()).isEqualTo("你好");
    assertThat(messages.get(652).path("end_time").asInt()).isEqualTo(2200);
    assertThat(messages.get(154).at("/response_meta/billing/items/0/quantity").asDouble())
        .isEqualTo(4);
  }

  @Test
  void everyToneIsReadBackFromPcmAndOpus() {
    for (int tone = Tones.SILENCE; tone < Tones.COUNT; tone++) {
      assertThat(Tones.of(Tones.samples(tone, 8000, 20), 8000)).isEqualTo(tone);
      assertThat(Tones.ofOpus(Tones.opus(tone))).isEqualTo(tone);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {8000, 22_050, 24_000, 48_000})
  void mp3HasTheRateAndLengthAskedFor(int rate) throws BitstreamException {
    byte[] mp3 = new Voice(Voice.Format.MP3, rate).render(1, 200, true);
    var frames = new Bitstream(new ByteArrayInputStream(mp3));
    double millis = 0;
    for (Header header = frames.readFrame(); header != null; header = frames.readFrame()) {
      assertThat(header.frequency()).isEqualTo(rate);
      millis += (rate < 32_000 ? 576 : 1152) * 1000.0 / rate;
      frames.closeFrame();
    }
    assertThat(millis).isBetween(200.0, 272.0);
  }

  @Test
  void opusdecPlaysTheOggStream(@TempDir Path folder) throws Exception {
    assumeTrue(
        Stream.of(System.getenv("PATH").split(":", -1))
            .anyMatch(bin -> Files.isExecutable(Path.of(bin, "opusdec"))),
        "opusdec is missing");
    var voice = new Voice(Voice.Format.OGG, 48_000);
    var ogg = new ByteArrayOutputStream();
    ogg.writeBytes(voice.render(3, 200, false));
    ogg.writeBytes(voice.render(60, 100, true));
    Path in = Files.write(folder.resolve("tones.opus"), ogg.toByteArray());
    Path out = folder.resolve("tones.raw");
    Process decoder =
        new ProcessBuilder("opusdec", "--quiet", in.toString(), out.toString()).start();
    try {
      assertThat(decoder.waitFor(Duration.ofSeconds(30))).isTrue();
    } finally {
      decoder.destroy();
    }
    assertThat(out).hasSize(300 * 96);
    assertThat(Tones.in(Files.readAllBytes(out), 48_000)).containsExactly(3, 60);
  }
}
