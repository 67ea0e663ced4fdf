package dev.antiphon.providers.doubao;

import static dev.antiphon.providers.doubao.RealtimeCall.cancel;
import static dev.antiphon.providers.doubao.RealtimeCall.packet;
import static dev.antiphon.providers.doubao.RealtimeCall.tonesOf;
import static dev.antiphon.providers.doubao.RealtimeCall.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Transformer;
import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.media.internal.codec.Wav;
import dev.antiphon.media.testing.Background;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.Streams;
import dev.antiphon.providers.testing.doubao.Fault;
import dev.antiphon.providers.testing.doubao.Heard;
import dev.antiphon.providers.testing.doubao.Refusal;
import dev.antiphon.providers.testing.doubao.Service;
import dev.antiphon.providers.testing.doubao.Session;
import dev.antiphon.providers.testing.doubao.Tones;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/// What continuous Dialogue and Duplex must both do. A subclass says only how its service words
/// each step.
abstract class RealtimeContractSuite extends RealtimeFixture {
  private static final String HEARD = "in:rt:1 <text, in:rt:1 ='hello', in:rt:1 text>";

  abstract Service service();

  /// The adapter, reporting to [#usage].
  abstract Transformer adapter(AudioFormat.Encoding output);

  /// What the adapter takes for a barge-in.
  abstract void speechBegins(Session session, int turn);

  abstract void guesses(Session session, int turn, String text);

  abstract void speechEnds(Session session, int turn, String text);

  abstract void writes(Session session, int turn, String text);

  abstract void endsText(Session session, int turn, String whole);

  abstract void startsAudio(Session session, int turn);

  /// Ends the audio, and the response with it, and reports usage.
  abstract void endsAudio(Session session, int turn);

  /// Sends a usage event.
  abstract void bills(Session session);

  /// The caller's packets, without any that kept the session alive.
  abstract List<byte[]> uploaded(Session session);

  /// Whether the adapter goes on by itself after losing a session.
  abstract boolean reconnects();

  private Transformer adapter() {
    return adapter(AudioFormat.Encoding.OPUS);
  }

  private Session session(int index) {
    return doubao.session(service(), index);
  }

  /// A call on a session that says only what the test has it say, with the route `in` open.
  private RealtimeCall steered(Transformer adapter) throws InterruptedException {
    doubao.manual(service());
    RealtimeCall call = start(adapter).send(packet("in", 1).beginning());
    awaitUpload(session(0), 1);
    return call;
  }

  private void awaitUpload(Session session, int packets) {
    long deadline = Background.deadline();
    for (int heard = session.audioMillis(); uploaded(session).size() < packets; heard += 20) {
      assertThat(System.nanoTime() - deadline).isNegative();
      session.awaitAudio(heard);
    }
  }

  private void hears(Session session, int turn) {
    speechBegins(session, turn);
    speechEnds(session, turn, "hello");
  }

  private void answers(Session session, int turn, int millis) {
    writes(session, turn, "Hi.");
    startsAudio(session, turn);
    session.audio(turn, millis);
    endsText(session, turn, "Hi.");
    endsAudio(session, turn);
  }

  private static String answer(String response, int tone) {
    return "R <text, R 'Hi.', R <audio, R #%d*5, R text>, R audio>, R route>"
        .formatted(tone)
        .replace("R", response);
  }

  private List<byte[]> upload(Chunk... chunks) throws InterruptedException {
    doubao.manual(service());
    assertThat(start(adapter()).send(chunks).finish()).isEqualTo("EOF");
    session(0).awaitClosed();
    assertThat(session(0).isFinished()).isTrue();
    return uploaded(session(0));
  }

  private List<byte[]> uploadInPieces(String mime, byte[] bytes) throws InterruptedException {
    var chunks = new ArrayList<Chunk>();
    for (int at = 0; at < bytes.length; at += 333) {
      byte[] piece = Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + 333));
      chunks.add(user("in").audio(AudioFormat.parse(mime), piece));
    }
    chunks.add(user("in").ending());
    return upload(chunks.toArray(Chunk[]::new));
  }

  private static byte[] fixture(String name) throws IOException {
    return Files.readAllBytes(
        Prerequisites.root().resolve("media-pipeline/src/test/resources/audio/" + name));
  }

  private static short[] interleaved(short[] mono, int channels) {
    var all = new short[mono.length * channels];
    for (int i = 0; i < all.length; i++) {
      all[i] = mono[i / channels];
    }
    return all;
  }

  static Stream<int[]> pcmShapes() {
    return shapes(8_000, 16_000, 22_050, 24_000, 44_100, 48_000);
  }

  static Stream<int[]> opusShapes() {
    return shapes(8_000, 12_000, 16_000, 24_000, 48_000);
  }

  static Stream<int[]> mp3Shapes() {
    return shapes(44_100, 48_000, 32_000, 22_050, 24_000, 16_000, 11_025, 12_000, 8_000);
  }

  private static Stream<int[]> shapes(int... rates) {
    return Arrays.stream(rates).boxed().flatMap(r -> Stream.of(new int[] {r, 1}, new int[] {r, 2}));
  }

  @ParameterizedTest
  @MethodSource("pcmShapes")
  void encodesPcmCutAnywhere(int[] shape) throws Exception {
    short[] samples = interleaved(Tones.samples(9, shape[0], 160), shape[1]);

    List<byte[]> packets =
        uploadInPieces(
            "Audio/L16; channels=%d ;RATE=%d".formatted(shape[1], shape[0]),
            Pcm.toBytes(samples, 0, samples.length));

    assertThat(packets).hasSize(8);
    assertThat(OpusTones.of(packets)).isEqualTo(9);
  }

  @ParameterizedTest
  @MethodSource("opusShapes")
  void passesMonoOpusUntouchedAndTranscodesStereo(int[] shape) throws Exception {
    List<byte[]> given = OpusTones.encode(9, shape[0], shape[1], 20, 8);
    var format = new AudioFormat(AudioFormat.Encoding.OPUS, shape[0], shape[1]);

    List<byte[]> packets =
        upload(given.stream().map(bytes -> user("in").audio(format, bytes)).toArray(Chunk[]::new));

    assertThat(packets).hasSize(8);
    assertThat(OpusTones.of(packets)).isEqualTo(9);
    assertThat(Arrays.deepEquals(packets.toArray(), given.toArray())).isEqualTo(shape[1] == 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 40, 60})
  void recutsOpusOfAnotherLength(int millis) throws Exception {
    List<byte[]> packets =
        upload(
            OpusTones.encode(9, 16_000, 1, millis, 120 / millis).stream()
                .map(bytes -> user("in").audio(RealtimeCall.OPUS, bytes))
                .toArray(Chunk[]::new));

    assertThat(packets).hasSize(6);
    assertThat(OpusTones.of(packets)).isEqualTo(9);
  }

  /// Three silent frames at 32 kbit/s, since there is no encoder here.
  @ParameterizedTest
  @MethodSource("mp3Shapes")
  void keepsTheLengthOfMp3(int[] shape) throws Exception {
    int index = mp3Shapes().map(each -> each[0]).distinct().toList().indexOf(shape[0]);
    boolean mpeg1 = index < 3;
    int version = new int[] {3, 2, 0}[index / 3];
    int header = 0xffe30000 | version << 19 | (mpeg1 ? 1 : 4) << 12 | (index % 3) << 10;
    int size = (mpeg1 ? 144 : 72) * 32_000 / shape[0];
    var file = new byte[3 * size];
    for (int frame = 0; frame < 3; frame++) {
      ByteBuffer.wrap(file).putInt(frame * size, header | (shape[1] == 1 ? 0xc0 : 0));
    }

    assertThat(uploadInPieces("audio/mp3", file))
        .hasSize(Math.ceilDiv(3 * (mpeg1 ? 1152 : 576) * 50, shape[0]));
  }

  @ParameterizedTest
  @CsvSource({
    "audio/mpeg, 440hz-44k-stereo.mp3, 3",
    "audio/x-mp3, 1000hz-16k.mp3, 14",
    "audio/ogg, 440hz-stereo.opus, 3",
    "application/ogg, 300hz-hybrid.opus, 0"
  })
  void uploadsFiles(String mime, String name, int tone) throws Exception {
    assertThat(OpusTones.of(uploadInPieces(mime, fixture(name)))).isEqualTo(tone);
  }

  @Test
  void pacesAWholeWavFileGivenAsOneChunk() throws Exception {
    short[] samples = Tones.samples(9, 16_000, 800);
    byte[] file = Wav.encode(samples, samples.length, 16_000);
    long began = System.nanoTime();

    List<byte[]> packets = upload(user("in").audio(AudioFormat.parse("audio/wav"), file));

    assertThat(packets).hasSize(40);
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(400));
  }

  @ParameterizedTest
  @ValueSource(strings = {"audio/flac", "audio/pcm; rate=7", "audio/pcm; channels=3", "video/mp4"})
  void noChunkCanCarryAnUnsupportedType(String mime) {
    assertThatThrownBy(() -> user("in").audio(AudioFormat.parse(mime), new byte[2]))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"audio/mpeg", "audio/ogg", "audio/wav", "audio/opus"})
  void reportsCorruptAudioOnceAndGoesOn(String mime) throws Exception {
    doubao.manual(service());
    var junk = new byte[1500];
    Arrays.fill(junk, (byte) 0x7f);
    Chunk bad = user("bad").audio(AudioFormat.parse(mime), junk);

    RealtimeCall call = start(adapter()).send(bad, bad, user("bad").ending(), packet("good", 4));

    assertThat(call.finish()).isEqualTo("bad <route>invalid_audio, EOF");
    assertThat(tonesOf(uploaded(session(0)))).containsExactly(4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"data", "empty BOS", "empty EOS"})
  void refusesAChangeOfFormatWithinARoute(String on) throws Exception {
    RealtimeCall call = steered(adapter());
    Chunk other = user("in").audio(AudioFormat.pcm(16_000), new byte[on.equals("data") ? 640 : 0]);

    call.send(on.endsWith("BOS") ? other.beginning() : on.endsWith("EOS") ? other.ending() : other);

    assertThat(call.rest()).isEqualTo("failed invalid_input");
    assertThatThrownBy(call.output::next).hasMessageContaining("changed from audio/opus");
  }

  @Test
  void boundariesInAnyOrderStayLocalAndLoseNoAudio() throws Exception {
    List<byte[]> packets =
        upload(
            user("a").ending(),
            packet("a", 1).beginning(),
            user("a").beginning(),
            packet("", 2).beginning(),
            packet("audio", 3).ending(),
            user("a").audio(RealtimeCall.OPUS, new byte[0]).ending(),
            user("a").ending(),
            packet("b", 4),
            user("a").ending(),
            user("c").audio(AudioFormat.pcm(16_000), new byte[0]).beginning(),
            packet("d", 5).beginning().ending());

    assertThat(tonesOf(packets)).containsExactly(1, 2, 3, 4, 5);
    assertThat(doubao.attempts(service())).isOne();
    assertThat(session(0).eventNames()).allMatch(name -> name.matches("(Start|Finish|session).*"));
  }

  @Test
  void aTextEosLeavesAudioOpenAndOtherChunksGoNowhere() throws Exception {
    Chunk half = user("in").audio(AudioFormat.pcm(24_000), Tones.pcm(9, 24_000, 10));
    Chunk recording =
        Chunk.route("in", Chunk.Role.USER, "", Chunk.HISTORY_AUDIO).carrying(half.part());

    List<byte[]> packets =
        upload(
            half,
            user("in").text("").ending(),
            recording,
            Chunk.route("x", Chunk.Role.MODEL, "", "").text("not ours").ending(),
            half);

    assertThat(packets).as("no flush has padded the first half").hasSize(1);
  }

  @Test
  void oneRouteYieldsManyTurnsAndANewRouteRestartsTheCount() throws Exception {
    RealtimeCall call = steered(adapter());
    Session session = session(0);
    speechBegins(session, 1);
    assertThat(call.until("<text")).as("the barge-in signal").isEqualTo("in:rt:1 <text");
    guesses(session, 1, "hello");
    call.until("='hello'");
    guesses(session, 1, "yellow");
    guesses(session, 1, "yellow");
    guesses(session, 1, "hello");
    speechEnds(session, 1, "hello");
    answers(session, 1, 100);
    assertThat(call.until("route>"))
        .isEqualTo("in:rt:1 ='yellow', in:rt:1 ='hello', in:rt:1 text>, " + answer("R1", 1));
    assertThat(call.responseId(1)).doesNotContain("in:", "r1", "q1");

    hears(session, 2);
    answers(session, 2, 100);
    assertThat(call.until("route>")).isEqualTo(HEARD.replace(":1", ":2") + ", " + answer("R2", 2));

    call.send(packet("next", 1).beginning());
    awaitUpload(session, 2);
    speechBegins(session, 3);
    assertThat(call.until("<text")).isEqualTo("next:rt:1 <text");
    assertThat(call.finish()).endsWith("next:rt:1 text>interrupted, EOF");
    assertThat(doubao.attempts(service())).isOne();
  }

  @Test
  void givesSixteenBitPcmInWholeSamples() throws Exception {
    RealtimeCall call = steered(adapter(AudioFormat.Encoding.PCM));
    hears(session(0), 1);
    startsAudio(session(0), 1);
    session(0).audio(7, 100);
    session(0).audio(new byte[] {1, 2, 3});
    session(0).audio(new byte[] {4});
    endsText(session(0), 1, "");
    endsAudio(session(0), 1);

    call.until("route>");

    assertThat(Streams.audio(call.chunks))
        .hasSize(4804)
        .startsWith(Tones.pcm(7, 24_000, 20))
        .endsWith(1, 2, 3, 4);
    assertThat(call.chunks)
        .filteredOn(chunk -> chunk.part() instanceof Chunk.Audio)
        .map(chunk -> (Chunk.Audio) chunk.part())
        .allMatch(a -> a.format().equals(AudioFormat.pcm(24_000)) && a.bytes().length % 2 == 0);
  }

  @Test
  void reportsUsageByModality() throws Exception {
    RealtimeCall call = steered(adapter());
    bills(session(0));
    call.finish();

    assertThat(usage)
        .map(
            u ->
                "%s %s %s %d %d %d"
                    .formatted(
                        u.provider(),
                        u.modality(),
                        u.unit(),
                        u.input(),
                        u.cachedInput(),
                        u.output()))
        .containsExactly("doubao TEXT TOKEN 10 3 30", "doubao AUDIO TOKEN 20 4 40");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pending       | 0 | in:rt:1 text> | 'R1 <route, '
          sending text  | 1 | 'Hi.'''       |
          text complete | 2 | 'Hi.'''       |
          sending audio | 3 | R1 #1         |
          """)
  void aBargeInEndsTheResponseOnceAndNothingOfItFollows(
      String stage, int steps, String seen, String bos) throws Exception {
    RealtimeCall call = steered(adapter());
    Session session = session(0);
    hears(session, 1);
    if (steps >= 1) {
      writes(session, 1, "Hi.");
    }
    if (steps == 2) {
      endsText(session, 1, "Hi.");
    }
    if (steps == 3) {
      startsAudio(session, 1);
      session.audio(1, 20);
    }
    call.until(seen);

    speechBegins(session, 2);
    speechBegins(session, 2);
    assertThat(call.until("in:rt:2 <text").replace("R1 text>, ", ""))
        .isEqualTo((bos == null ? "" : bos) + "R1 route>interrupted, in:rt:2 <text");
    writes(session, 1, "Late.");
    startsAudio(session, 1);
    speechEnds(session, 2, "hello");
    session.audio(1, 100);
    endsText(session, 1, "Late.");
    endsAudio(session, 1);
    answers(session, 2, 100);

    assertThat(call.until("route>"))
        .isEqualTo("in:rt:2 ='hello', in:rt:2 text>, " + answer("R2", 2));
    assertThat(call.finish()).isEqualTo("EOF");
    assertThat(session.eventNames())
        .filteredOn(name -> name.matches("ClientInterrupt|response.cancel"))
        .isEqualTo(service() == Service.DIALOGUE ? List.of("ClientInterrupt") : List.of());
  }

  @Test
  void aBargeInWithdrawsAFinishedResponseThatIsUnreadAndKeepsTheTranscript() throws Exception {
    RealtimeCall call = steered(adapter());
    hears(session(0), 1);
    answers(session(0), 1, 1000);
    awaitUsage();

    speechBegins(session(0), 2);
    bills(session(0));
    awaitUsage();

    assertThat(call.until("in:rt:2 <text"))
        .isEqualTo(HEARD + ", R1 <route, R1 route>interrupted, in:rt:2 <text");
  }

  @ParameterizedTest(name = "by id: {0}")
  @ValueSource(booleans = {true, false})
  void aCancelOvertakesWaitingAudioAndTheRestOfTheResponseIsDropped(boolean byId) throws Exception {
    doubao.manual(service());
    Chunk minutes = user("in").audio(AudioFormat.pcm(8_000), new byte[16_000 * 600]);
    RealtimeCall call = start(adapter()).send(minutes);
    Session session = session(0);
    awaitUpload(session, 1);
    hears(session, 1);
    writes(session, 1, "Hi.");
    startsAudio(session, 1);
    session.audio(1, 20);
    call.until("R1 #1");

    call.send(minutes, minutes, cancel("unknown"), cancel(byId ? call.responseId(1) : ""));

    assertThat(call.until("interrupted")).isEqualTo("R1 route>interrupted");
    hears(session, 2);
    writes(session, 2, "Hi.");
    session.audio(1, 100);
    endsAudio(session, 1);
    startsAudio(session, 2);
    session.audio(2, 100);
    endsText(session, 2, "Hi.");
    endsAudio(session, 2);
    assertThat(call.until("route>")).isEqualTo(HEARD.replace(":1", ":2") + ", " + answer("R2", 2));
  }

  @Test
  void aConsumerThatReadsNothingNeverHoldsUpTheService() throws Exception {
    RealtimeCall call = steered(adapter(AudioFormat.Encoding.PCM));
    hears(session(0), 1);

    answers(session(0), 1, 60_000);
    awaitUsage();

    call.until("route>");
    assertThat(Streams.audio(call.chunks)).hasSize(60 * 48_000);
  }

  @Test
  void aResponseEndsWithAnErrorAfterTenMinutesAndTheNextWorks() throws Exception {
    RealtimeCall call = steered(adapter());
    hears(session(0), 1);
    startsAudio(session(0), 1);

    session(0).audio(1, 600_040);

    assertThat(call.until("route>output_limit"))
        .endsWith("R1 #1*30000, R1 audio>output_limit, R1 route>output_limit");
    hears(session(0), 2);
    answers(session(0), 2, 100);
    assertThat(call.until("route>")).endsWith(answer("R2", 2));
  }

  @ParameterizedTest
  @CsvSource({
    "error, 55000031",
    "close, connection",
    "kill, connection",
    "garbage, protocol",
    "bad ogg, protocol"
  })
  void losingTheSessionFailsOnlyWhatIsOpen(String how, String code) throws Exception {
    RealtimeCall call = steered(adapter());
    Session session = session(0);
    hears(session, 1);
    writes(session, 1, "Hi.");
    startsAudio(session, 1);
    call.until("'Hi.'");

    switch (how) {
      case "error" -> session.fail(Refusal.BUSY);
      case "close" -> session.closeNormally();
      case "kill" -> session.kill();
      case "garbage" -> session.sendBinary(new byte[] {1, 2, 3});
      default -> session.audio(new byte[100]);
    }

    assertThat(call.until("route>" + code))
        .isEqualTo("R1 text>%s, R1 route>%s".formatted(code, code));
    assertThat(call.last().failure().retryable()).isEqualTo(!code.equals("protocol"));
    session.awaitClosed();
    if (!reconnects()) {
      assertThat(call.rest()).isEqualTo("failed " + code);
      assertThatThrownBy(() -> call.send(packet("in", 1))).isInstanceOf(DoubaoException.class);
      call.awaitThreads();
      call.close();
    }
    RealtimeCall next = reconnects() ? call : start(adapter());
    hears(session(1), 1);
    answers(session(1), 1, 100);
    assertThat(next.until("route>")).endsWith(answer(reconnects() ? "R2" : "R1", 1));
  }

  @Test
  void aFailedInputFailsOpenChannelsAndThenTheStream() throws Exception {
    RealtimeCall call = steered(adapter());
    speechBegins(session(0), 1);
    call.until("<text");

    call.input.fail(new StreamException("The microphone broke", "mic", false, null));

    assertThat(call.rest()).endsWith("in:rt:1 text>mic, failed mic");
    session(0).awaitClosed();
  }

  @Test
  void aWrongKeyEndsTheTransformAndIsNamed() throws Exception {
    doubao.always(service(), Fault.refuseUpgrade(Refusal.BAD_KEY));

    RealtimeCall call = start(adapter());

    assertThat(call.rest()).isEqualTo("failed http_401");
    assertThatThrownBy(call.output::next)
        .isInstanceOfSatisfying(
            DoubaoException.class,
            e -> assertThat(e.kind()).isEqualTo(DoubaoException.Kind.CREDENTIALS));
    assertThat(doubao.attempts(service())).isOne();
  }

  @Test
  void eachTransformOpensItsOwnSessionAsSoonAsItStarts() throws Exception {
    Transformer adapter = adapter();
    RealtimeCall first = start(adapter);
    Session firstSession = session(0);
    RealtimeCall second = start(adapter);
    Session secondSession = session(1);

    first.close();
    first.close();
    firstSession.awaitClosed();
    second.send(packet("in", 3));

    awaitUpload(secondSession, 1);
    assertThat(first.rest()).isEqualTo("failed cancelled");
    assertThat(doubao.attempts(service())).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"starting", "receiving", "output aborted"})
  void cancellingEndsWhateverIsBlocked(String state) throws Exception {
    doubao.next(service(), state.equals("starting") ? Fault.holdStart() : Fault.manual());
    RealtimeCall call = start(adapter());
    Session session = session(0);
    var writer = Background.blocked(() -> call.speak("in", 1, 600_000));

    if (state.equals("output aborted")) {
      call.output.abort(new StreamException("Gone", "cancelled", false, null));
    } else {
      call.scope.close();
    }

    assertThat(call.rest()).isEqualTo("failed cancelled");
    assertThatThrownBy(writer::result).hasCauseInstanceOf(StreamException.class);
    call.awaitThreads();
    session.awaitClosed();
  }

  @Test
  void aServiceThatStopsReadingHoldsUpNeitherEventsNorACancel() throws Exception {
    RealtimeCall call = steered(adapter());
    session(0).stopReading();
    call.speak("in", 1, 10_000);

    speechBegins(session(0), 1);
    call.until("<text");
    call.close();

    assertThat(call.rest()).isEqualTo("failed cancelled");
    session(0).resumeReading();
    session(0).awaitClosed();
  }

  @Test
  void aHundredCallsEndThoughTheServiceAnswersNoFarewell() throws Exception {
    doubao.always(service(), Fault.ignoreClose());
    var calls = Stream.generate(() -> start(adapter())).limit(100).toList();
    for (RealtimeCall call : calls) {
      call.send(packet("in", 1)).input.close();
    }

    for (RealtimeCall call : calls) {
      assertThat(call.rest()).isEqualTo("EOF");
      call.awaitThreads();
    }
    doubao.awaitOpenConnections(0);
  }

  /// Each round starts sending, receiving, a cancel and an ending together. [RealtimeCall] checks
  /// every chunk that gets out.
  @Test
  void survivesRacesOfSendReceiveCancelAndClose() throws Exception {
    doubao.manual(service());
    var random = new Random(5);
    for (int round = 0; round < 120; round++) {
      RealtimeCall call = start(adapter());
      Session session = session(round);
      int ending = round % 4;
      int cancelAt = random.nextInt(8);
      int endAt = random.nextInt(40);
      var ended = new CountDownLatch(endAt);
      var service =
          new Background<>(
              false,
              () -> {
                for (int turn = 1; turn <= 10; turn++) {
                  hears(session, turn);
                  answers(session, turn, 100);
                  IntStream.range(0, 4).forEach(_ -> ended.countDown());
                }
                return null;
              });
      var sender = new Background<>(true, () -> sendAndCancel(call, cancelAt));
      var reader = new Background<>(false, call::rest);

      ended.await();
      if (ending == 0) {
        call.scope.close();
      } else if (ending == 1) {
        session.kill();
        call.scope.close();
      } else {
        sender.result();
        if (ending == 2) {
          call.input.fail(new StreamException("Broken", "broken", false, null));
        }
        call.input.close();
      }

      assertThat(reader.result()).matches(".*(EOF|failed (cancelled|connection|broken))");
      service.result();
      sender.result();
      call.awaitThreads();
    }
    doubao.awaitOpenConnections(0);
  }

  private static boolean sendAndCancel(RealtimeCall call, int cancelAt)
      throws InterruptedException {
    try {
      call.speak("in", 1, 20 * cancelAt).send(cancel("")).speak("in", 1, 40);
      return true;
    } catch (StreamException ended) {
      return false;
    }
  }

  @Test
  void aHangUpWaitsForTheAnswerToItsFarewell() throws Exception {
    doubao.always(service(), Fault.ignoreClose());
    RealtimeCall call = start(adapter()).send(packet("in", 1));
    awaitUpload(session(0), 1);

    call.close();

    session(0).awaitClosed();
    assertThat(doubao.violations()).isEmpty();
  }

  @Test
  void aBacklogGoesUpNoFasterThanRealTimeAndLosesOnlySilence() throws Exception {
    doubao.next(service(), Fault.holdStart().and(Fault.manual()));
    doubao.endOfSpeech(Duration.ofMillis(100));
    var audio = new ByteArrayOutputStream();
    audio.writeBytes(Tones.pcm(5, 16_000, 200));
    audio.writeBytes(Tones.pcm(Tones.SILENCE, 16_000, 30_000));
    audio.writeBytes(Tones.pcm(6, 16_000, 200));
    audio.writeBytes(Tones.pcm(Tones.SILENCE, 16_000, 200));
    Chunk late = user("in").audio(AudioFormat.pcm(16_000), audio.toByteArray());
    try (var scope = new Scope()) {
      adapter().transform(scope, new LateInput(Duration.ofSeconds(40), late));
      long began = System.nanoTime();
      session(0).confirmStart();

      session(0).awaitAudio(2_000);
      assertThat(Duration.ofNanos(System.nanoTime() - began))
          .isGreaterThan(Duration.ofMillis(1_740));
      session(0).awaitClosed();
      assertThat(session(0).utterances()).extracting(Heard::tone).containsExactly(5, 6);
      assertThat(session(0).utterances()).allMatch(heard -> heard.millis() >= 200);
      assertThat(session(0).audioMillis()).isLessThan(5_000);
    }
  }
}
