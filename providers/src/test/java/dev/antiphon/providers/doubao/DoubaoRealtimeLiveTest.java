package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.doubao.RealtimeCall.cancel;
import static dev.antiphon.providers.doubao.RealtimeCall.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Transformer;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.testing.Background;
import dev.antiphon.media.testing.Prerequisites;
import java.io.ByteArrayOutputStream;
import java.nio.file.Files;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Dialogue and Duplex against the real service, which bills for it. Skipped without credentials.
class DoubaoRealtimeLiveTest {
  private static final AudioFormat PCM = AudioFormat.pcm(16_000);

  private static String setting(String name) {
    return System.getenv().getOrDefault(name, "");
  }

  private static Transformer adapter(String kind) {
    boolean hasKey = !setting("DOUBAO_API_KEY").isBlank();
    assumeTrue(
        hasKey || (!kind.equals("duplex") && !setting("DOUBAO_ACCESS_KEY").isBlank()),
        "No Doubao credentials are set");
    DoubaoClient client =
        hasKey
            ? DoubaoClient.ofApiKey(setting("DOUBAO_API_KEY"))
            : DoubaoClient.ofAppId(setting("DOUBAO_APP_ID"), setting("DOUBAO_ACCESS_KEY"));
    if (!setting("DOUBAO_BASE_URL").isBlank()) {
      client = client.withBaseUrl(setting("DOUBAO_BASE_URL"));
    }
    AudioFormat.Encoding opus = AudioFormat.Encoding.OPUS;
    return switch (kind) {
      case "push-to-talk" -> DoubaoDialogue.pushToTalk(client).withOutput(opus);
      case "duplex" -> new DoubaoDuplex(client).withOutput(opus);
      default -> DoubaoDialogue.continuous(client).withOutput(opus);
    };
  }

  /// Says "hello", and then, unless a button ends the turn, keeps quiet for long enough to end it.
  private static void ask(RealtimeCall call, String kind, String id) throws Exception {
    if (kind.equals("typed")) {
      call.type(id, "Please count from one to twenty.");
      return;
    }
    byte[] hello =
        Files.readAllBytes(Prerequisites.root().resolve("server/src/test/resources/hello.wav"));
    var speech = new ByteArrayOutputStream();
    try (var decoder = AudioDecoder.open(AudioFormat.of(AudioFormat.Encoding.WAV), PCM.rate())) {
      decoder.decode(
          hello, 0, hello.length, (s, at, n) -> speech.writeBytes(Pcm.toBytes(s, at, n)));
    }
    speech.writeBytes(new byte[kind.equals("push-to-talk") ? 0 : 2 * 32_000]);
    call.send(user(id).audio(PCM, speech.toByteArray()).beginning().ending());
  }

  @ParameterizedTest
  @ValueSource(strings = {"push-to-talk", "continuous", "typed", "duplex"})
  void theTranscriptComesBeforeAWholeReply(String kind) throws Exception {
    try (var call = new RealtimeCall(adapter(kind))) {
      ask(call, kind, "t1");

      String trace = call.until(" route>");

      assertThat(trace).contains("R1 <text", "R1 <audio", "R1 text>", "R1 audio>");
      if (!kind.equals("typed")) {
        assertThat(trace).containsPattern("t1\\S* text>, R1 <");
      }
      assertThat(call.finish()).endsWith("EOF");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"push-to-talk", "continuous", "typed", "duplex"})
  void aTurnAfterACancelIsAnswered(String kind) throws Exception {
    try (var call = new RealtimeCall(adapter(kind))) {
      ask(call, kind, "t1");
      call.until("R1 <audio");

      call.send(cancel("")).until("R1 route>interrupted");
      ask(call, kind, "t2");

      assertThat(call.until(" route>")).contains("R2 <audio").doesNotContain("R1");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"push-to-talk", "continuous", "duplex"})
  void hangingUpInMidReplyEndsEverything(String kind) throws Exception {
    try (var call = new RealtimeCall(adapter(kind))) {
      ask(call, kind, "t1");
      call.until("R1 <audio");
      var reader = new Background<>(true, call::rest);

      call.scope.close();

      assertThat(reader.result()).endsWith("failed cancelled");
    }
  }
}
