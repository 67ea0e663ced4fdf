package dev.antiphon.providers.doubao;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.antiphon.media.AudioFormat.Encoding;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.media.Usage;
import dev.antiphon.media.internal.codec.AudioDecoder;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.ErrorKinds;
import dev.antiphon.providers.testing.Streams;
import dev.antiphon.providers.testing.doubao.Answer;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.Fault;
import dev.antiphon.providers.testing.doubao.Refusal;
import dev.antiphon.providers.testing.doubao.Service;
import dev.antiphon.providers.testing.doubao.Session;
import dev.antiphon.providers.testing.doubao.Tones;
import dev.antiphon.providers.testing.doubao.TtsSession;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class DoubaoSynthesizerTest {
  private static final byte[] TAG = {'I', 'D', '3', 4, 0, 0, 0, 0, 0, 5, 1, 2, 3, 4, 5};

  private final DoubaoSimulator doubao = new DoubaoSimulator();
  private final DoubaoClient client = SpeechRun.client(doubao);
  private final DoubaoSynthesizer pcm = DoubaoSynthesizer.seed(client).withOutput(Encoding.PCM);

  @AfterEach
  void keptToTheProtocol() {
    try (doubao) {
      assertThat(doubao.violations()).isEmpty();
    }
  }

  private static Chunk text(String id, String text) {
    return Chunk.route(id, Chunk.Role.MODEL, "", "").text(text);
  }

  private static List<Chunk> speak(Synthesizer synthesizer, String text)
      throws InterruptedException {
    try (var run = new SpeechRun(synthesizer).write(text("a", text).beginning().ending())) {
      run.finish();
      return run.seen;
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PCM", "OGG_OPUS"})
  void eachSentenceIsOneRequestAndTheirAudioJoins(Encoding encoding) throws Exception {
    var usage = new CopyOnWriteArrayList<Usage>();
    List<Chunk> chunks =
        speak(
            pcm.withOutput(encoding).withUsage(usage::add),
            "Good morning to you. How are you today?");

    var samples = new ByteArrayOutputStream();
    try (var decoder =
        AudioDecoder.open(((Chunk.Audio) chunks.getFirst().part()).format(), 16_000)) {
      byte[] audio = Streams.audio(chunks);
      decoder.decode(
          audio, 0, audio.length, (s, at, n) -> samples.writeBytes(Pcm.toBytes(s, at, n)));
    }
    assertThat(Tones.in(samples.toByteArray(), 16_000)).containsExactly(1, 2);
    assertThat(chunks.getLast().failure()).isNull();
    assertThat(doubao.tts(1).text()).isEqualTo("How are you today?");
    assertThat(usage)
        .last()
        .isEqualTo(
            new Usage(
                "doubao", "seed-tts-2.0", Usage.Modality.TEXT, Usage.Unit.CHARACTER, 18, 0, 0));
  }

  @ParameterizedTest
  @CsvSource({"'', 1, S_mine, 0", "marin, 1.5, S_mine, 50", "S_other, 0.25, S_other, -50"})
  void aClonedVoiceTakesTheClientsVoiceAndSpeed(
      String voice, double speed, String speaker, int rate) throws Exception {
    var old =
        DoubaoClient.ofAppId(DoubaoSimulator.APP_ID, DoubaoSimulator.ACCESS_KEY)
            .withBaseUrl(doubao.baseUrl());
    List<Chunk> chunks =
        speak(DoubaoSynthesizer.cloned(old, "S_mine").withVoice(voice, speed), "Hi.");

    assertThat(Streams.audio(chunks)).startsWith('O', 'g', 'g', 'S');
    assertThat(doubao.tts(0).header("X-Api-Resource-Id")).isEqualTo("seed-icl-2.0");
    assertThat(doubao.tts(0).config().at("/req_params/speaker").asText()).isEqualTo(speaker);
    assertThat(doubao.tts(0).config().at("/req_params/audio_params/speech_rate").asInt())
        .isEqualTo(rate);
  }

  @Test
  void tagsAreRemovedWhereverTheyAreCutButNotAudioThatLooksLikeOne() throws Exception {
    byte[] frame =
        Arrays.copyOf(new byte[] {-1, (byte) 0xf3, 0x44, (byte) 0xc0, 'T', 'A', 'G'}, 96);
    byte[] trailer = Arrays.copyOf(new byte[] {'T', 'A', 'G'}, 128);
    byte[] file =
        ByteBuffer.allocate(TAG.length + 2 * 96 + 128)
            .put(TAG)
            .put(frame)
            .put(frame)
            .put(trailer)
            .array();
    doubao.next(
        Service.TTS,
        answering(
            tts -> {
              for (byte one : file) {
                tts.audio(new byte[] {one});
              }
              tts.finish();
            }));

    assertThat(Streams.audio(speak(pcm.withOutput(Encoding.MP3), "Hi.")))
        .isEqualTo(Arrays.copyOfRange(file, TAG.length, TAG.length + 2 * 96));
  }

  private static Fault answering(Consumer<TtsSession> answer) {
    return Fault.manual().and(Fault.onStart(session -> answer.accept((TtsSession) session)));
  }

  static Stream<Arguments> failures() {
    return Stream.of(
        arguments(Fault.refuseUpgrade(Refusal.BAD_KEY), Kind.CREDENTIALS, "45000010"),
        arguments(Fault.refuseUpgrade(Refusal.NOT_GRANTED), Kind.RESOURCE, "45000030"),
        arguments(Fault.refuseStart(Refusal.WRONG_RESOURCE), Kind.SPEAKER, "55000000"),
        arguments(Fault.refuseUpgrade(Refusal.BUSY), Kind.SERVER, "55000031"),
        arguments(answering(TtsSession::finish), Kind.SERVER, "server"),
        arguments(
            answering(
                tts -> {
                  tts.audio(TAG);
                  tts.finish();
                }),
            Kind.SERVER,
            "server"),
        arguments(answering(tts -> tts.line("<html>")), Kind.PROTOCOL, "protocol"),
        arguments(
            answering(tts -> tts.line("{\"code\":0,\"data\":\"*\"}")), Kind.PROTOCOL, "protocol"));
  }

  @ParameterizedTest(name = "{index} {1}")
  @MethodSource("failures")
  void aFailureEndsItsRouteAndTheNextWorks(Fault fault, Kind kind, String code) throws Exception {
    doubao.next(Service.TTS, fault);
    try (var run =
        new SpeechRun(pcm.withOutput(Encoding.MP3))
            .write(text("a", "Hi.").ending(), text("b", "Hi.").ending())) {
      assertThat(run.finish()).startsWith("a <#>" + code, "b <#").endsWith("b #>");
      assertThat(ErrorKinds.of(run.seen.getFirst().failure())).isEqualTo(kind);
      assertThat(run.seen.getFirst().failure().message()).contains("trace id 2026");
    }
  }

  @Test
  void aServiceThatSendsNoAudioMeetsTheDeadline() throws Exception {
    doubao.next(Service.TTS, answering(tts -> tts.line("{\"code\":0,\"data\":null}")));
    List<Chunk> chunks =
        speak(DoubaoSynthesizer.seed(client.withTimeout(Duration.ofMillis(200))), "Hi.");

    assertThat(chunks)
        .singleElement()
        .satisfies(
            chunk -> assertThat(chunk.failure().message()).contains("no audio within 200 ms"));
    doubao.awaitOpenConnections(0);
  }

  @ParameterizedTest
  @CsvSource({"1, a #>", "2, a <#>connection"})
  void aConnectionDroppedBeforeAudioIsTriedOnceMore(int drops, String last) throws Exception {
    IntStream.range(0, drops)
        .forEach(_ -> doubao.next(Service.TTS, answering(tts -> tts.line("").closeNormally())));
    try (var run = new SpeechRun(pcm).write(text("a", "Hi.").ending())) {
      assertThat(run.finish()).endsWith(last);
      assertThat(doubao.attempts(Service.TTS)).isEqualTo(2);
    }
  }

  @Test
  void aRequestOnAStaleConnectionIsSentAgainUnderANewId() throws Exception {
    speak(pcm, "Hello.");
    doubao.next(Service.TTS, Fault.onStart(Session::kill));

    assertThat(speak(pcm, "Hi.").getLast().failure()).isNull();
    assertThat(doubao.attempts(Service.TTS)).isEqualTo(3);
  }

  @Test
  void anAnswerThatEndsAfterSomeAudioFailsAndIsNotRepeated() throws Exception {
    doubao.speech(text -> Answer.of(text, 400).cutAt(200, Session::closeNormally));
    List<Chunk> chunks = speak(pcm, "Hi.");

    assertThat(Streams.audio(chunks)).hasSize(200 * 48);
    assertThat(chunks.getLast().failure().code()).isEqualTo("connection");
    assertThat(doubao.attempts(Service.TTS)).isOne();
  }

  @Test
  void aSentenceWithNothingToPronounceIsSkipped() throws Exception {
    doubao.next(Service.TTS, Fault.refuseStart(new Refusal(200, 45002001, "No readable text!")));
    List<Chunk> chunks = speak(pcm, "This one is refused. This one is spoken.");

    assertThat(Tones.in(Streams.audio(chunks), 24_000)).containsExactly(1);
    assertThat(chunks.getLast().failure()).isNull();
  }

  @Test
  void interleavedRoutesKeepTheirTextAndAnInterruptedOneLosesItsAudioAndRequest() throws Exception {
    doubao.speech(
        text ->
            text.startsWith("First") ? Answer.of(text, 2_000).heldAt(400) : Answer.of(text, 200));
    try (var run =
        new SpeechRun(pcm)
            .write(text("a", "First "), text("b", "Second "), text("a", "reply.").ending())) {
      doubao.tts(0).awaitSpoken(400);
      run.write(text("a", "").failing(Chunk.Failure.INTERRUPTED), text("b", "reply.").ending());
      doubao.tts(0).awaitClosed();

      assertThat(doubao.tts(1).text()).isEqualTo("Second reply.");
      assertThat(run.finish()).startsWith("a <#>interrupted", "b <#");
      assertThat(Tones.in(Streams.audio(run.seen), 24_000)).containsExactly(2);
    }
  }

  @Test
  void impossibleOptionsAreRefusedAtOnce() {
    assertThatThrownBy(() -> pcm.withOutput(Encoding.WAV)).hasMessageContaining("not WAV");
    assertThatThrownBy(() -> pcm.withSampleRate(11_025)).hasMessageContaining("not 11025");
    assertThatThrownBy(() -> pcm.withResourceId("a\r\nb: c")).hasMessageContaining("resource id");
    assertThatThrownBy(() -> DoubaoSynthesizer.cloned(client, " ")).hasMessageContaining("speaker");
  }
}
