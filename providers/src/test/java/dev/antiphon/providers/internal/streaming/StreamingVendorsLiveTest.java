package dev.antiphon.providers.internal.streaming;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.providers.cartesia.CartesiaSynthesizer;
import dev.antiphon.providers.deepgram.DeepgramRecognizer;
import dev.antiphon.providers.elevenlabs.ElevenLabsSynthesizer;
import dev.antiphon.providers.internal.session.AudioSource;
import dev.antiphon.providers.internal.session.RecognitionSession;
import dev.antiphon.providers.internal.session.SynthesisSession;
import dev.antiphon.providers.testing.LocalModels;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/// Each vendor's real service, which bills for it. A test runs only when its key is set.
class StreamingVendorsLiveTest {
  private static final String SENTENCE = "The weather is very nice today.";

  @AutoClose private final Scope call = new Scope();

  private static String key(String name) {
    String key = System.getenv().getOrDefault(name, "").strip();
    assumeFalse(key.isEmpty(), name + " is not set");
    return key;
  }

  @Test
  void deepgramKeepsUtterancesApartOnOneSocketThroughIdleTime() throws Exception {
    var recognizer =
        new DeepgramRecognizer(key("DEEPGRAM_API_KEY")).withKeyTerms(List.of("kitchen table"));
    RecognitionSession session = RecognitionSession.open(recognizer, call);

    assertThat(hear(session, SENTENCE)).contains("nice today");
    Thread.sleep(12_000); // Past the service's idle limit.
    assertThat(hear(session, "Put it on the kitchen table."))
        .contains("kitchen table")
        .doesNotContain("today");
  }

  private String hear(RecognitionSession session, String text) throws InterruptedException {
    short[] speech = LocalModels.speak(text, AudioSource.FORMAT.rate());
    AudioSource audio = AudioSource.of(Pcm.toBytes(speech, 0, speech.length));
    return session.recognize("in", audio, call.child(), (_, _) -> {});
  }

  @Test
  void cartesiaTimesItsWords() throws Exception {
    assertTimesWords(new CartesiaSynthesizer(key("CARTESIA_API_KEY")));
  }

  @Test
  void elevenLabsTimesItsWords() throws Exception {
    assertTimesWords(new ElevenLabsSynthesizer(key("ELEVENLABS_API_KEY")));
  }

  /// More sentences than ElevenLabs has contexts.
  private void assertTimesWords(Synthesizer synthesizer) throws InterruptedException {
    SynthesisSession session = SynthesisSession.open(synthesizer.withVoice("alloy", 1.1), call);
    for (int i = 0; i < 6; i++) {
      var pcm = new ByteArrayOutputStream();
      var ends = new ArrayList<Long>();
      session.speak(
          SENTENCE,
          call.child(),
          new SynthesisSession.AudioOut() {
            @Override
            public void audio(AudioFormat format, byte[] bytes) {
              pcm.writeBytes(bytes);
            }

            @Override
            public void word(String text, long endMillis) {
              ends.add(endMillis);
            }
          });
      long millis = pcm.size() / 48;
      assertThat(millis).isBetween(800L, 5_000L);
      assertThat(ends).hasSize(6).isSorted();
      assertThat(ends.getLast()).isBetween(millis / 2, millis + 100);
    }
  }
}
