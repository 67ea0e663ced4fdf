package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.doubao.SpeechRun.client;
import static dev.antiphon.providers.doubao.SpeechRun.route;
import static dev.antiphon.providers.doubao.SpeechRun.speech;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.internal.doubao.BinaryFrame;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Compares our frames and requests with those of `volcengine-audio`, a client that others wrote.
class SecondOpinionTest {
  private static final Path SCRIPTS = Prerequisites.root().resolve("system-tests/sdks");
  private static final HexFormat HEX = HexFormat.of();
  private static final byte[] AUDIO = {0, 1, 2, 3};

  @TempDir static Path folder;

  private static JsonNode opinion;
  private static JsonNode asrRequest;

  @BeforeAll
  static void ask() throws Exception {
    Path python = SCRIPTS.resolve(".venv/bin/python");
    String missing = "The volcengine-audio package, which .ci/run installs,";
    Prerequisites.require(Files.exists(python), missing);
    Prerequisites.require(
        new ProcessBuilder(python.toString(), "-c", "import volcengine_audio").start().waitFor()
            == 0,
        missing);
    Path question = Files.write(folder.resolve("ours.json"), Json.bytes(ours()));
    Process script =
        new ProcessBuilder(python.toString(), SCRIPTS.resolve("doubao_frames.py").toString())
            .redirectInput(question.toFile())
            .redirectError(folder.resolve("log").toFile())
            .start();
    opinion = Json.parse(script.getInputStream().readAllBytes());
    assertThat(script.waitFor()).as(Files.readString(folder.resolve("log"))).isZero();
  }

  /// The requests are those that the adapters really send.
  private static JsonNode ours() throws InterruptedException {
    try (var doubao = new DoubaoSimulator();
        var asr = new SpeechRun(new DoubaoRecognizer(client(doubao)).withLanguage("ja"));
        var tts = new SpeechRun(DoubaoSynthesizer.seed(client(doubao)).withVoice("", 1.2))) {
      asr.write(speech("in", 1, 100).ending()).finish();
      tts.write(route("in").text("Hi.").ending()).finish();
      asrRequest = doubao.asr(0).config();
      byte[] json = "{\"text\":\"你好\"}".getBytes(UTF_8);
      return Json.object()
          .put("asr_request", HEX.formatHex(BinaryFrame.request(asrRequest).encode()))
          .put(
              "asr_last",
              HEX.formatHex(
                  new BinaryFrame(BinaryFrame.SERVER_JSON, 3, true, 0, -7, 0, "", json).encode()))
          .put(
              "asr_error",
              HEX.formatHex(
                  new BinaryFrame(BinaryFrame.ERROR, 0, true, 45_000_081, 0, 0, "", json).encode()))
          .set("tts_request", doubao.tts(0).config());
    }
  }

  private static byte[] theirs(String name) {
    return HEX.parseHex(opinion.path("frames").path(name).asText());
  }

  @ParameterizedTest
  @CsvSource({
    "start_connection, 1",
    "finish_connection, 2",
    "finish_session, 102",
    "end_asr, 400",
    "client_interrupt, 515"
  })
  void dialogueEventsAreTheSameBytes(String name, int event) {
    assertThat(BinaryFrame.event(event, "s1", Json.object()).encode()).isEqualTo(theirs(name));
  }

  @Test
  void aTextQueryIsTheSameBytes() {
    assertThat(BinaryFrame.event(501, "s1", Json.object().put("content", "你好")).encode())
        .isEqualTo(theirs("text_query"));
  }

  /// The package marks audio as JSON, against its own comment and the vendor's description.
  @Test
  void dialogueAudioDiffersOnlyInItsSerialization() {
    byte[] ours = BinaryFrame.audioEvent(200, "s1", AUDIO).encode();
    ours[2] |= 0x10;
    assertThat(ours).isEqualTo(theirs("dialogue_audio"));
  }

  @Test
  void weReadItsNumberedAndGzippedAsrFrames() throws Exception {
    BinaryFrame request = BinaryFrame.decode(theirs("asr_request"));
    BinaryFrame audio = BinaryFrame.decode(theirs("asr_audio"));
    BinaryFrame last = BinaryFrame.decode(theirs("asr_last"));

    assertThat(Json.parse(request.payload())).isEqualTo(asrRequest);
    assertThat(audio.payload()).isEqualTo(AUDIO);
    assertThat(
            List.of(request.type(), audio.type(), audio.isLast(), last.sequence(), last.isLast()))
        .containsExactly(BinaryFrame.CLIENT_JSON, BinaryFrame.CLIENT_AUDIO, false, -3, true);
  }

  @Test
  void itReadsOurAsrFramesAndKnowsEveryFieldOfOurRequests() {
    assertThat(opinion.path("asr_last").toString())
        .contains("\"is_last_package\":true", "\"sequence\":-7", "你好");
    assertThat(opinion.path("asr_error").path("code").asInt()).isEqualTo(45_000_081);
    assertThat(opinion.path("unknown_fields").toString()).isEqualTo("[]");
  }
}
