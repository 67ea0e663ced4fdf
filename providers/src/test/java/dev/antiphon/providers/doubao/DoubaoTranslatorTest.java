package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.doubao.SpeechRun.OPUS;
import static dev.antiphon.providers.doubao.SpeechRun.boundaries;
import static dev.antiphon.providers.doubao.SpeechRun.client;
import static dev.antiphon.providers.doubao.SpeechRun.endOf;
import static dev.antiphon.providers.doubao.SpeechRun.route;
import static dev.antiphon.providers.doubao.SpeechRun.speech;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.AudioFormat.Encoding;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.testing.Streams;
import dev.antiphon.providers.testing.doubao.AstSession;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.Fault;
import dev.antiphon.providers.testing.doubao.Heard;
import dev.antiphon.providers.testing.doubao.Refusal;
import dev.antiphon.providers.testing.doubao.Service;
import dev.antiphon.providers.testing.doubao.Tones;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class DoubaoTranslatorTest {
  private final DoubaoSimulator doubao = new DoubaoSimulator().anyPace();
  private final BlockingQueue<Usage> usage = new LinkedBlockingQueue<>();
  private final DoubaoTranslator live = new DoubaoTranslator(client(doubao)).withUsage(usage::add);
  private final DoubaoTranslator pushToTalk = live.withPushToTalk();

  @AfterEach
  void keptToTheProtocol() {
    try (doubao) {
      doubao.awaitOpenConnections(0);
      assertThat(doubao.violations()).isEmpty();
    }
  }

  /// Opens a route whose session says only what the test has it say.
  private AstSession open(SpeechRun run, String id, int index) {
    doubao.next(Service.AST, Fault.manual());
    run.write(speech(id, 1, 80).beginning());
    doubao.ast(index).awaitAudio(80);
    return doubao.ast(index);
  }

  /// Returns once the adapter has dealt with all that the session has sent.
  private void awaitReceived(AstSession session) throws InterruptedException {
    usage.clear();
    session.usage();
    assertThat(List.of(usage.take(), usage.take()))
        .containsExactly(
            new Usage(
                "doubao",
                "volc.service_type.10053",
                Usage.Modality.AUDIO,
                Usage.Unit.TOKEN,
                10,
                0,
                30),
            new Usage(
                "doubao",
                "volc.service_type.10053",
                Usage.Modality.TEXT,
                Usage.Unit.TOKEN,
                0,
                0,
                20));
  }

  private static void endAudio(SpeechRun run, String id, AstSession session) {
    run.write(endOf(id));
    session.awaitEvent("FinishSession");
  }

  private static List<Integer> spokenTones(SpeechRun run) {
    return run.audio(Chunk.ASSISTANT).stream()
        .map(c -> ((Chunk.Audio) c.part()).bytes())
        .map(Tones::ofOpus)
        .distinct()
        .toList();
  }

  @Test
  void realtimeForwardsEachSubtitleAndSentenceWhileTheAudioStillGoesUp() throws Exception {
    try (var run = new SpeechRun(live)) {
      AstSession ast = open(run, "in", 0);
      ast.send(650).send(651, "Bon").send(651, "jour");
      assertThat(run.readThrough("T:in jour")).containsExactly("T:in <", "T:in Bon", "T:in jour");
      ast.send(652, "Bonjour à").send(653).send(654, "Hi");
      assertThat(run.readThrough("R1 Hi")).containsExactly("T:in  à", "T:in >", "R1 <", "R1 Hi");
      ast.send(655, "Hi").send(650).sentence(5, 40);
      assertThat(run.readThrough("R1 route>"))
          .containsExactly("T:in:ast:2 <", "R1 <#", "R1 #", "R1 #", "R1 >", "R1 #>", "R1 route>");

      run.write(speech("in", 9, 400));
      endAudio(run, "in", ast);
      ast.send(652, "Oui").send(655, "Yes").finish();
      assertThat(run.finish())
          .containsExactly("T:in:ast:2 Oui", "T:in:ast:2 >", "R2 <", "R2 Yes", "R2 >", "R2 route>");
      assertThat(ast.utterances()).isNotEmpty();
      assertThat(spokenTones(run)).containsExactly(5);
    }
  }

  @Test
  void aResponseLastsWhileEitherTrackIsBusy() throws Exception {
    try (var run = new SpeechRun(live)) {
      AstSession ast = open(run, "in", 0);
      ast.translation("Yes.", 0, 0).sentenceStart().audio(3, 20);
      ast.send(653).sentenceEnd().send(654, "Ye").send(655, "Yes.");

      assertThat(boundaries(run.readThrough("R1 route>")))
          .containsExactly("R1 <", "R1 <#", "R1 >", "R1 #>", "R1 route>");
      assertThat(run.text(Chunk.ASSISTANT)).isEqualTo("Yes. Yes.");
    }
  }

  @Test
  void textOnlyAsksForNoSpeechAndEndsAResponseWithItsSubtitle() throws Exception {
    var old =
        DoubaoClient.ofAppId(DoubaoSimulator.APP_ID, DoubaoSimulator.ACCESS_KEY)
            .withBaseUrl(doubao.baseUrl());
    var translator =
        new DoubaoTranslator(old)
            .withTextOnly()
            .withLanguages("fr", "en")
            .withHotWords(List.of("Antiphon"));
    try (var run = new SpeechRun(translator).write(speech("in", 1, 160).beginning().ending())) {
      assertThat(boundaries(run.finish()))
          .containsExactly("T:in <", "T:in >", "R1 <", "R1 >", "R1 route>");
      assertThat(run.text(Chunk.ASSISTANT)).isEqualTo("Translated: hello there");
      assertThat(doubao.ast(0).config().path("request").toString())
          .contains("s2t", "\"fr\"", "Antiphon");
    }
  }

  @Test
  void pcmOutputIsSixteenBitInAStockVoice() throws Exception {
    try (var run =
        new SpeechRun(
            pushToTalk
                .withOutput(Encoding.PCM)
                .withVoice("zh_female_vv_uranus_bigtts")
                .withLanguages("zh", "en"))) {
      run.write(speech("in", 1, 160).beginning().ending()).finish();

      assertThat(Tones.in(Streams.audio(run.seen), 16_000)).containsExactly(1);
      assertThat(Streams.audio(run.seen)).hasSize(400 * 32);
      assertThat(doubao.ast(0).config().at("/request/speaker_id").asText()).startsWith("zh_female");
    }
  }

  @Test
  void noAudioGoesUpBeforeTheSessionStartsAndSilenceFillsAPause() throws Exception {
    doubao.next(Service.AST, Fault.holdStart());
    try (var run = new SpeechRun(live).write(speech("in", 4, 160))) {
      assertThat(doubao.ast(0).packets()).isEmpty();
      doubao.ast(0).confirmStart();
      run.readThrough("T:in >");

      assertThat(doubao.ast(0).utterances()).singleElement().extracting(Heard::tone).isEqualTo(4);
    }
  }

  @ParameterizedTest
  @CsvSource({"false, 2", "true, 10"})
  void historyIsASubtitlesOpusPacketsOrTheWholeTurn(boolean held, int packets) throws Exception {
    doubao.manual(Service.AST);
    try (var run = new SpeechRun(held ? pushToTalk : live)) {
      IntStream.range(0, 10)
          .forEach(i -> run.write(route("in").audio(OPUS, Tones.opus(i)).at(5_000 + 20L * i)));
      run.write(route("in").ending());
      doubao.ast(0).awaitEvent("FinishSession");
      doubao.ast(0).source("Hi", 40, 80).finish();

      assertThat(run.finish()).containsSubsequence("H:in <#", "H:in #>", "T:in >");
      assertThat(run.audio(Chunk.HISTORY_AUDIO)).hasSize(packets);
    }
  }

  @Test
  void pushToTalkPublishesNothingBeforeItsEosAndThenAllInOrder() throws Exception {
    try (var run = new SpeechRun(pushToTalk)) {
      AstSession ast = open(run, "in", 0);
      ast.source("Oui", 0, 0).translation("Yes", 0, 0).sentence(5, 20);
      ast.source("Oui", 0, 0).translation("Yes", 0, 0).sentence(6, 20);
      awaitReceived(ast);
      run.write(route("in").text("").ending());
      assertThat(run.readPublished()).containsExactly("in >");

      run.write(endOf("in"), route("in").ending());
      assertThat(run.readPublished())
          .containsExactly(
              "T:in <",
              "T:in Oui",
              "R1 <",
              "R1 Yes",
              "R1 <#",
              "R1 #",
              "T:in  Oui",
              "R1  Yes",
              "R1 #");
      ast.awaitEvent("FinishSession");
      ast.finish();
      assertThat(run.finish()).containsExactly("T:in >", "R1 >", "R1 #>", "R1 route>");
    }
  }

  @Test
  void aTurnWithoutSpeechStillHasItsBoundaries() throws Exception {
    try (var run = new SpeechRun(pushToTalk).write(route("in").beginning(), route("in").ending())) {
      assertThat(run.finish()).containsExactly("T:in <", "T:in >", "R1 <route>");
    }
  }

  static Stream<Arguments> failures() {
    return Stream.of(
        failure(ast -> ast.fail(Refusal.BUSY), Kind.SERVER, "55000031"),
        failure(ast -> ast.send(151), Kind.SERVER, "server"),
        failure(
            ast -> ast.sendBinary(HexFormat.of().parseHex("0a0518c1caba15108c05")),
            Kind.REQUEST,
            "45000001"),
        failure(
            ast -> ast.sendText("quota exceeded for types: qpm"), Kind.RATE_LIMIT, "rate_limit"),
        failure(ast -> ast.sendBinary(new byte[] {0x0a, 0x7f}), Kind.PROTOCOL, "protocol"),
        failure(ast -> ast.audio(new byte[100]), Kind.PROTOCOL, "protocol"),
        failure(AstSession::closeNormally, Kind.CONNECTION, "connection"),
        failure(AstSession::kill, Kind.CONNECTION, "connection"));
  }

  private static Arguments failure(Consumer<AstSession> action, Kind kind, String code) {
    return arguments(action, kind, code);
  }

  @ParameterizedTest(name = "{index} {1}")
  @MethodSource("failures")
  void aFailureBeforeTheCommitLeaksNoChunk(Consumer<AstSession> action, Kind kind, String code)
      throws Exception {
    try (var run = new SpeechRun(pushToTalk)) {
      AstSession ast = open(run, "in", 0);
      action.accept(ast.source("Oui", 0, 0).translation("Yes", 0, 0).sentence(5, 20));
      DoubaoException cause = run.failure(DoubaoException.class);

      assertThat(List.of(cause.kind(), cause.failure().code())).containsExactly(kind, code);
      assertThat(run.seen).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCloseBeforeSessionFinishedFailsWhatIsOpen(boolean held) throws Exception {
    try (var run = new SpeechRun(held ? pushToTalk : live)) {
      AstSession ast = open(run, "in", 0);
      endAudio(run, "in", ast);
      ast.send(651, "Oui").send(654, "Yes").closeNormally();

      assertThat(run.failure(DoubaoException.class).failure().retryable()).isTrue();
      assertThat(run.described())
          .contains("T:in >connection", "R1 >connection", "R1 route>connection");
    }
  }

  @Test
  void aRefusalBeforeAnyDataStillGivesABosAndAnEos() throws Exception {
    doubao.next(Service.AST, Fault.refuseUpgrade(Refusal.BAD_KEY));
    try (var run = new SpeechRun(live).write(speech("in", 1, 80))) {
      assertThat(run.failure(DoubaoException.class).kind()).isEqualTo(Kind.CREDENTIALS);
      assertThat(run.described()).containsExactly("T:in <", "T:in >http_401");
    }
  }

  @Test
  void damagedInputThatWaitedForTheSessionIsNotBlamedOnTheService() throws Exception {
    doubao.next(Service.AST, Fault.holdStart());
    try (var run = new SpeechRun(pushToTalk)) {
      run.write(route("in").audio(AudioFormat.of(Encoding.WAV), new byte[100])).readPublished();
      doubao.ast(0).confirmStart();

      assertThat(run.failure(StreamException.class).failure().code()).isEqualTo("invalid_audio");
    }
  }

  @Test
  void aSessionThatNeverFinishesIsTimedOut() throws Exception {
    doubao.manual(Service.AST);
    try (var run =
        new SpeechRun(live.withFinalWait(Duration.ofMillis(50)))
            .write(speech("in", 1, 80).ending())) {
      assertThat(run.failure(DoubaoException.class))
          .hasMessageContaining("did not finish within 50 ms");
    }
  }

  @Test
  void aConsumerThatReadsNothingNeverBlocksTheService() throws Exception {
    try (var run = new SpeechRun(live.withOutput(Encoding.PCM))) {
      AstSession ast = open(run, "in", 0);
      ast.sentence(5, 300_000); // More than the sockets' buffers could hide.
      awaitReceived(ast);

      run.readThrough("R1 route>");
      assertThat(Streams.audio(run.seen)).hasSize(300_000 * 32);
    }
  }

  @Test
  void exactlyTwoMinutesAreRetained() throws Exception {
    try (var run = new SpeechRun(pushToTalk)) {
      doubao.manual(Service.AST);
      IntStream.range(0, 8).forEach(_ -> run.write(route("in").audio(OPUS, Tones.opus(1))));
      AstSession ast = doubao.ast(0).sentence(5, 60_000).sentence(6, 60_000);
      awaitReceived(ast);
      run.write(route("in").ending());
      ast.awaitEvent("FinishSession");
      ast.finish();

      assertThat(run.finish()).endsWith("R1 route>");
      assertThat(run.audio(Chunk.ASSISTANT)).hasSize(6_000);
    }
  }

  @Test
  void onePacketMoreGivesOneErrorEosAndTheNextTurnWorks() throws Exception {
    try (var run = new SpeechRun(pushToTalk)) {
      AstSession ast = open(run, "a", 0);
      ast.source("Oui", 0, 0).sentence(5, 120_000).sentence(5, 20);
      ast.awaitClosed();
      run.write(speech("a", 1, 80), endOf("a"));
      assertThat(run.readPublished()).containsExactly("R1 <route>retention_limit");

      run.write(speech("b", 1, 160).beginning().ending());
      assertThat(boundaries(run.finish()))
          .containsExactly("T:b <", "R2 <", "R2 <#", "T:b >", "R2 >", "R2 #>", "R2 route>");
    }
  }

  @Test
  void lateEventsOfAnInterruptedSessionDoNotReachOneThatReusesItsId() throws Exception {
    doubao.next(Service.AST, Fault.manual().and(Fault.ignoreClose()));
    try (var run = new SpeechRun(pushToTalk).write(speech("in", 1, 80).beginning().ending())) {
      AstSession old = doubao.ast(0);
      old.awaitEvent("FinishSession");
      old.translation("Old", 0, 0).sentence(5, 100);
      awaitReceived(old);
      AstSession next = open(run, "in", 1);
      old.source("Late", 0, 0).sentence(5, 100).finish();
      next.source("New", 0, 0).sentence(6, 20);
      awaitReceived(next);
      assertThat(run.readPublished())
          .containsExactly("T:in <", "R1 <route", "R1 route>interrupted", "T:in >interrupted");

      endAudio(run, "in", next);
      next.finish();
      assertThat(run.finish())
          .containsExactly("T:in <", "T:in New", "R2 <#", "R2 #", "T:in >", "R2 #>", "R2 route>");
      assertThat(spokenTones(run)).containsExactly(6);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"pending", "text", "audio"})
  void aNewRouteGivesExactlyOneInterruptedEos(String stage) throws Exception {
    try (var run = new SpeechRun(live)) {
      AstSession ast = open(run, "a", 0).source("Oui", 0, 0);
      if (!stage.equals("pending")) {
        ast.send(654, "Yes");
      }
      if (stage.equals("audio")) {
        ast.sentenceStart().audio(5, 200);
      }
      awaitReceived(ast);
      open(run, "b", 1);

      assertThat(run.readPublished())
          .containsExactly("T:a <", "T:a Oui", "T:a >", "R1 <route", "R1 route>interrupted");
      ast.awaitClosed();
    }
  }

  @Test
  void aNewRouteAfterANormalFinishInterruptsNothing() throws Exception {
    try (var run = new SpeechRun(pushToTalk).write(speech("a", 1, 160).beginning().ending())) {
      doubao.ast(0).awaitClosed();
      run.write(speech("b", 1, 160).beginning().ending());

      assertThat(run.finish())
          .contains("R1 route>", "R2 route>")
          .noneMatch(c -> c.contains("interrupted"));
    }
  }

  @Test
  void theCallerCancelsAResponseAndTheTranslationGoesOn() throws Exception {
    try (var run = new SpeechRun(live)) {
      AstSession ast = open(run, "in", 0).send(654, "Yes");
      run.readThrough("R1 Yes");
      run.write(
          Chunk.route(run.seen.getLast().streamId(), Chunk.Role.MODEL, "", "")
              .failing(Chunk.Failure.INTERRUPTED));
      assertThat(run.readPublished()).containsExactly("R1 route>interrupted");
      ast.send(655, "Yes, yes").sentence(5, 20).translation("No", 0, 0);

      assertThat(run.readThrough("R2 No")).containsExactly("R2 <", "R2 No");
    }
  }

  @Test
  void aWithdrawnTurnIsNotAnswered() throws Exception {
    try (var run = new SpeechRun(pushToTalk)) {
      AstSession ast = open(run, "in", 0).source("Oui", 0, 0).translation("Yes", 0, 0);
      awaitReceived(ast);
      run.write(route("in").failing(Chunk.Failure.INTERRUPTED));

      assertThat(run.finish()).isEmpty();
      ast.awaitClosed();
      assertThat(ast.eventNames()).containsExactly("StartSession");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "zh_female_vv_uranus_bigtts, seed-tts-2.0, false",
    "zh_male_jingqiangkanye_emo_mars_bigtts, seed-tts-1.0, false",
    "S_mine, seed-icl-2.0, true"
  })
  void aVoiceGoesWithItsResource(String voice, String resource, boolean cloned) throws Exception {
    try (var strict = new DoubaoSimulator();
        var run = new SpeechRun(new DoubaoTranslator(SpeechRun.client(strict)).withVoice(voice))) {
      run.write(SpeechRun.speech("in", 1, 100));

      JsonNode request = strict.ast(0).config().path("request");
      assertThat(request.path("tts_resource_id").asText()).isEqualTo(resource);
      assertThat(request.path("is_custom_speaker").asBoolean()).isEqualTo(cloned);
    }
  }
}
