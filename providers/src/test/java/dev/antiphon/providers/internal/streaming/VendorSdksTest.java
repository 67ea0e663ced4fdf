package dev.antiphon.providers.internal.streaming;

import static dev.antiphon.providers.testing.streaming.SocketSimulator.API_KEY;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.cartesia.CartesiaSynthesizer;
import dev.antiphon.providers.deepgram.DeepgramRecognizer;
import dev.antiphon.providers.elevenlabs.ElevenLabsSynthesizer;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.session.RecognitionSession;
import dev.antiphon.providers.internal.session.SynthesisSession;
import dev.antiphon.providers.testing.streaming.CartesiaSimulator;
import dev.antiphon.providers.testing.streaming.DeepgramSimulator;
import dev.antiphon.providers.testing.streaming.ElevenLabsSimulator;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Has the vendors' own Python SDKs talk to our simulators, and check what our adapters send.
class VendorSdksTest {
  private static final Path SCRIPTS = Prerequisites.root().resolve("system-tests/sdks");
  private static final String SENTENCE = "Good morning everyone.";
  private static final List<String> KEY_TERMS = List.of("R&D", "good morning");

  @AutoClose private final DeepgramSimulator deepgram = new DeepgramSimulator();
  @AutoClose private final CartesiaSimulator cartesia = new CartesiaSimulator();
  @AutoClose private final ElevenLabsSimulator elevenLabs = new ElevenLabsSimulator();
  @AutoClose private final Scope call = new Scope();

  @Test
  void theSdksAgreeWithTheSimulatorsAndTheAdapters(@TempDir Path folder) throws Exception {
    Path python = SCRIPTS.resolve(".venv/bin/python");
    String probe = "import importlib.util as u; assert u.find_spec('deepgram')";
    Prerequisites.require(
        Files.exists(python)
            && new ProcessBuilder(python.toString(), "-c", probe).start().waitFor() == 0,
        "The deepgram-sdk package, which .ci/run installs,");
    Path log = folder.resolve("log");
    var builder =
        new ProcessBuilder(python.toString(), SCRIPTS.resolve("streaming_vendors.py").toString())
            .redirectInput(Files.write(folder.resolve("ours.json"), Json.bytes(ours())).toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    // No key, proxy or other address of the developer's reaches the SDKs.
    builder.environment().keySet().retainAll(Set.of("PATH"));

    Process script = builder.start();
    try {
      assertThat(script.waitFor(120, TimeUnit.SECONDS)).as("The script ends").isTrue();
      assertThat(script.exitValue()).as("%s", Files.readString(log)).isZero();
    } finally {
      script.destroyForcibly();
    }

    assertThat(List.of(deepgram, cartesia, elevenLabs))
        .allSatisfy(vendor -> assertThat(vendor.violations()).isEmpty());
    assertThat(deepgram.connection(1).query("keyterm")).isEqualTo(KEY_TERMS);
    assertThat(cartesia.connection(1).header("Cartesia-Version"))
        .isEqualTo(cartesia.connection(0).header("Cartesia-Version"));
  }

  /// The requests are those that the adapters really send, with every option set.
  private ObjectNode ours() throws InterruptedException {
    RecognitionSession.open(
        new DeepgramRecognizer(API_KEY)
            .withBaseUrl(deepgram.baseUrl())
            .withLanguage("en")
            .withKeyTerms(KEY_TERMS),
        call);
    speak(new CartesiaSynthesizer(API_KEY).withBaseUrl(cartesia.baseUrl()).withLanguage("en"));
    speak(new ElevenLabsSynthesizer(API_KEY).withBaseUrl(elevenLabs.baseUrl()));
    String query = "?model_id=eleven_flash_v2_5&output_format=pcm_24000";
    ObjectNode ours =
        Json.object()
            .put("key", API_KEY)
            .put("speech", DeepgramSimulator.speech(SENTENCE))
            .put("deepgram", deepgram.baseUrl())
            .put("cartesia", cartesia.baseUrl())
            .put("elevenlabs", elevenLabs.baseUrl() + elevenLabs.connection(0).path() + query);
    deepgram.connection(0).queryNames().forEach(ours.putArray("deepgram_query")::add);
    ours.putArray("cartesia_sent").addAll(cartesia.messages());
    ours.putArray("elevenlabs_sent").addAll(elevenLabs.messages());
    return ours;
  }

  private void speak(Synthesizer voice) throws InterruptedException {
    SynthesisSession.open(voice.withVoice("", 1.1), call)
        .speak(SENTENCE, call.child(), (_, _) -> {});
  }
}
