package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.doubao.SpeechRun.PCM;
import static dev.antiphon.providers.doubao.SpeechRun.boundaries;
import static dev.antiphon.providers.doubao.SpeechRun.route;
import static dev.antiphon.providers.doubao.SpeechRun.speech;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Transformer;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.testing.Streams;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/// TTS, ASR and AST against the real service, which bills for it. The speech comes from its own
/// TTS.
class DoubaoSpeechLiveTest {
  private static final String SENTENCE = "The weather is very nice today.";

  private DoubaoClient client;

  private static String setting(String name) {
    return System.getenv().getOrDefault(name, "").strip();
  }

  @BeforeEach
  void signIn() {
    String key = setting("DOUBAO_API_KEY");
    assumeFalse(
        key.isEmpty() && setting("DOUBAO_ACCESS_KEY").isEmpty(), "No Doubao credentials are set");
    client =
        key.isEmpty()
            ? DoubaoClient.ofAppId(setting("DOUBAO_APP_ID"), setting("DOUBAO_ACCESS_KEY"))
            : DoubaoClient.ofApiKey(key);
    if (!setting("DOUBAO_BASE_URL").isEmpty()) {
      client = client.withBaseUrl(setting("DOUBAO_BASE_URL"));
    }
  }

  private static byte[] speak(DoubaoSynthesizer synthesizer) throws InterruptedException {
    try (var run =
        new SpeechRun(synthesizer).write(route("a").text(SENTENCE).beginning().ending())) {
      assertThat(boundaries(run.finish()))
          .as("%s", run.seen.getLast().failure())
          .containsExactly("a <#", "a #>");
      return Streams.audio(run.seen);
    }
  }

  private Chunk spoken() throws InterruptedException {
    byte[] pcm =
        speak(
            DoubaoSynthesizer.seed(client)
                .withOutput(AudioFormat.Encoding.PCM)
                .withSampleRate(16_000));
    return route("in").audio(PCM, pcm).beginning();
  }

  @ParameterizedTest
  @EnumSource(names = {"PCM", "OGG_OPUS", "MP3"})
  void whatTtsSaysAsrHears(AudioFormat.Encoding encoding) throws Exception {
    byte[] audio = speak(DoubaoSynthesizer.seed(client).withOutput(encoding));
    try (var run = new SpeechRun(new DoubaoRecognizer(client))) {
      run.write(
          route("in").audio(new AudioFormat(encoding, 24_000, 1), audio).beginning().ending());

      assertThat(run.finish()).startsWith("T:in <").endsWith("T:in >");
      assertThat(run.text(Chunk.TRANSCRIPT)).containsIgnoringCase("weather");
    }
  }

  @Test
  void aClonedVoiceSpeaks() throws Exception {
    assumeFalse(setting("DOUBAO_TEST_CLONE").isEmpty(), "DOUBAO_TEST_CLONE is not set");
    assertThat(speak(DoubaoSynthesizer.cloned(client, setting("DOUBAO_TEST_CLONE"))))
        .startsWith('O', 'g', 'g', 'S');
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void translationComesInOrder(boolean pushToTalk) throws Exception {
    var translator = new DoubaoTranslator(client).withLanguages("en", "zh");
    try (var run =
        new SpeechRun(pushToTalk ? translator.withPushToTalk() : translator)
            .write(spoken().ending())) {
      assertThat(run.finish())
          .startsWith("T:in <")
          .containsSubsequence("R1 <", "R1 >", "R1 route>");
      assertThat(run.text(Chunk.TRANSCRIPT)).containsIgnoringCase("weather");
      assertThat(run.text(Chunk.ASSISTANT)).contains("天气");
      assertThat(run.audio(Chunk.ASSISTANT)).isNotEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void cancellingWhileEventsArriveEndsTheTransform(boolean translate) throws Exception {
    Transformer transformer =
        translate
            ? new DoubaoTranslator(client)
            : new DoubaoRecognizer(client).withInterimResults();
    try (var run = new SpeechRun(transformer).write(spoken())) {
      run.readThrough("T:in <");
      assertThat(run.output.next().failure()).isNull();
      run.scope.close();

      assertThat(run.failure(StreamException.class).failure().code()).isEqualTo("cancelled");
    }
  }

  @Test
  void aWrongResourceIdIsNamed() throws Exception {
    try (var run =
        new SpeechRun(new DoubaoRecognizer(client).withResourceId("volc.no.such"))
            .write(speech("in", 1, 200))) {
      assertThat(run.failure(DoubaoException.class).kind()).isEqualTo(Kind.RESOURCE);
    }
  }
}
