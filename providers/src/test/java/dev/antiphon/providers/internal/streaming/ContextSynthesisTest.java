package dev.antiphon.providers.internal.streaming;

import static dev.antiphon.providers.testing.streaming.SocketSimulator.API_KEY;
import static dev.antiphon.providers.testing.streaming.SynthesisSimulator.speech;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.cartesia.CartesiaSynthesizer;
import dev.antiphon.providers.elevenlabs.ElevenLabsSynthesizer;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.Failure.Kind;
import dev.antiphon.providers.internal.session.SynthesisSession;
import dev.antiphon.providers.testing.Streams;
import dev.antiphon.providers.testing.streaming.CartesiaSimulator;
import dev.antiphon.providers.testing.streaming.ElevenLabsSimulator;
import dev.antiphon.providers.testing.streaming.Fault;
import dev.antiphon.providers.testing.streaming.SynthesisSimulator;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// What Cartesia and ElevenLabs must both do.
@ParameterizedClass
@ValueSource(strings = {"Cartesia", "ElevenLabs"})
@Execution(ExecutionMode.CONCURRENT)
class ContextSynthesisTest {
  private static final String SENTENCE = "Your table is \"booked\", Zoë.";
  private static final Duration LONG = Duration.ofMinutes(1);

  private final boolean cartesia;
  private final SynthesisSimulator vendor;
  private final Scope call = new Scope();

  ContextSynthesisTest(String name) {
    cartesia = name.equals("Cartesia");
    vendor = cartesia ? new CartesiaSimulator() : new ElevenLabsSimulator();
  }

  /// One sentence, on a thread of its own.
  private final class Spoken implements SynthesisSession.AudioOut {
    final Scope attempt = call.child();
    final ByteArrayOutputStream pcm = new ByteArrayOutputStream();
    final List<String> words = new CopyOnWriteArrayList<>();
    private final FutureTask<byte[]> result;

    Spoken(SynthesisSession session, String sentence) {
      result =
          new FutureTask<>(
              () -> {
                session.speak(sentence, attempt, this);
                return pcm.toByteArray();
              });
      Thread.startVirtualThread(result);
    }

    byte[] whole() throws Exception {
      return result.get(30, TimeUnit.SECONDS);
    }

    Throwable thrown() {
      return catchThrowable(this::whole).getCause();
    }

    @Override
    public void audio(AudioFormat format, byte[] bytes) {
      pcm.writeBytes(bytes);
    }

    @Override
    public void word(String text, long endMillis) {
      words.add(text + "@" + endMillis);
    }
  }

  @AfterEach
  void stop() {
    call.close();
    vendor.close();
    assertThat(vendor.violations()).isEmpty();
  }

  private Synthesizer synthesizer(Duration timeout) {
    return cartesia
        ? new CartesiaSynthesizer(API_KEY).withBaseUrl(vendor.baseUrl()).withTimeout(timeout)
        : new ElevenLabsSynthesizer(API_KEY).withBaseUrl(vendor.baseUrl()).withTimeout(timeout);
  }

  private SynthesisSession open() {
    return SynthesisSession.open(synthesizer(LONG), call);
  }

  private void assertSpeaks(SynthesisSession session, String sentence) throws Exception {
    assertThat(new Spoken(session, sentence).whole()).isEqualTo(speech(sentence, 24_000));
  }

  private long requests() {
    return vendor.messages().stream().filter(m -> m.has("transcript") || m.has("flush")).count();
  }

  @Test
  void oneSocketOpensBeforeTheFirstSentenceGivesTimedWordsAndEndsWithTheCall() throws Exception {
    SynthesisSession session = open();
    vendor.connection(0);

    var spoken = new Spoken(session, SENTENCE);

    assertThat(spoken.whole()).isEqualTo(speech(SENTENCE, 24_000));
    assertThat(spoken.words)
        .containsExactly("Your@250", "table@500", "is@750", "\"booked\",@1000", "Zoë.@1250");
    for (int i = 0; i < 8; i++) {
      assertSpeaks(session, "Again.");
    }
    call.close();
    vendor.await("the close", () -> vendor.openConnections() == 0);
    assertThat(vendor.upgrades()).isOne();
  }

  @Test
  void sentencesAtOnceEachGetTheirOwnAudio() throws Exception {
    vendor.chunkDelay(Duration.ofMillis(5));
    SynthesisSession session = open();
    List<String> texts = IntStream.range(1, 13).mapToObj(n -> "Say " + "a".repeat(n)).toList();

    List<Spoken> all = texts.stream().map(text -> new Spoken(session, text)).toList();

    for (int i = 0; i < all.size(); i++) {
      assertThat(all.get(i).whole()).isEqualTo(speech(texts.get(i), 24_000));
    }
  }

  /// ElevenLabs goes on speaking each of them, and refuses a sixth.
  @Test
  void quickBargeInsLeaveNoAudioBehindAndStayWithinTheContexts() throws Exception {
    vendor.chunkDelay(Duration.ofMillis(5));
    SynthesisSession session = open();
    for (int i = 0; i < 7; i++) {
      vendor.next(Fault.ENDLESS);
      var cut = new Spoken(session, SENTENCE);
      vendor.await("audio", () -> cut.pcm.size() > 0);
      cut.attempt.close();
      assertThat(cut.thrown()).isInstanceOf(InterruptedException.class);
      int bytes = cut.pcm.size();

      assertSpeaks(session, "Yes?");

      assertThat(cut.pcm.size()).isEqualTo(bytes);
    }
    long cancels = vendor.messages().stream().filter(message -> message.has("cancel")).count();
    assertThat(cancels).isEqualTo(cartesia ? 7 : 0);
  }

  @ParameterizedTest
  @CsvSource({
    "RATE_LIMITED, RATE_LIMITED",
    "SERVER_ERROR, UNAVAILABLE",
    "EMPTY, EMPTY",
    "CUT, UNREACHABLE",
    "ENDLESS, BAD_RESPONSE"
  })
  void aFaultIsThrownWithItsKindAndNotRetried(Fault fault, Kind kind) throws Exception {
    vendor.next(fault);
    SynthesisSession session = open();

    assertThat(Failure.of(new Spoken(session, SENTENCE).thrown()).kind()).isEqualTo(kind);

    assertThat(requests()).isOne();
    assertSpeaks(session, SENTENCE);
  }

  @Test
  void aStaleSocketIsReplacedOnceAndOnlyOnce() throws Exception {
    SynthesisSession session = open();
    assertSpeaks(session, "Ready.");
    vendor.next(Fault.RESET);
    assertSpeaks(session, SENTENCE);

    vendor.always(Fault.RESET);

    assertThat(Failure.of(new Spoken(session, SENTENCE).thrown()).kind())
        .isEqualTo(Kind.UNREACHABLE);
    assertThat(requests()).isEqualTo(1 + 2 + 2);
  }

  @Test
  void silenceTimesOut() {
    vendor.always(Fault.HANG);
    var session = SynthesisSession.open(synthesizer(Duration.ofMillis(300)), call);
    assertThat(Failure.of(new Spoken(session, SENTENCE).thrown()).kind()).isEqualTo(Kind.TIMEOUT);
  }

  @Test
  void aSecondTryAvoidsTheSocketThatLeftTheFirstUnanswered() throws Exception {
    SynthesisSession session = open();
    assertSpeaks(session, "Ready.");
    vendor.next(Fault.HANG);
    var hung = new Spoken(session, SENTENCE);
    vendor.await("the request", () -> requests() == 2);
    Thread.sleep(1_100); // At least the socket's patience.

    assertSpeaks(session, SENTENCE);

    assertThat(vendor.upgrades()).isEqualTo(2);
    hung.attempt.close();
    vendor.await("the old socket's close", () -> !vendor.connection(0).isOpen());
  }

  @ParameterizedTest
  @CsvSource({
    "401, UNAUTHORIZED, 0",
    "402, QUOTA, 0",
    "429, RATE_LIMITED, 2",
    "503, UNAVAILABLE, 0"
  })
  void aRefusedUpgradeHasItsKindAndItsWait(int status, Kind kind, int seconds) {
    vendor.refuseUpgrades(status);

    Failure failure = Failure.of(new Spoken(open(), SENTENCE).thrown());

    assertThat(failure.kind()).isEqualTo(kind);
    assertThat(failure.retryAfter()).hasSeconds(seconds);
    assertThat(failure.message()).endsWith("HTTP " + status + ": The request was refused.");
  }

  @Test
  void anErrorThatEchoesTheKeyDoesNotShowIt() {
    vendor.always(Fault.HANG);
    var spoken = new Spoken(open(), SENTENCE);
    vendor.await("the request", () -> requests() == 1);

    vendor
        .connection(0)
        .send(
            "{\"type\":\"error\",\"error\":\"K\",\"error_code\":\"K\",\"message\":\"Bad K\"}"
                .replace("K", API_KEY));

    assertThat(Failure.of(spoken.thrown()).toString())
        .contains("Bad [key]")
        .doesNotContain(API_KEY);
  }

  @Test
  void whatTheSinkThrowsEndsTheSentence() {
    var full = new StreamException("Full");
    SynthesisSession.AudioOut sink =
        (_, _) -> {
          throw full;
        };
    assertThatThrownBy(() -> open().speak(SENTENCE, call.child(), sink)).isSameAs(full);
  }

  @Test
  void punctuationAloneIsNotSent() {
    assertThat(new Spoken(open(), "...").thrown())
        .isInstanceOf(SynthesisSession.NothingToSay.class);
  }

  @ParameterizedTest
  @CsvSource({
    "alloy, 0.25, ''",
    "zh_female_vv_uranus_bigtts, 1.5, ''",
    "../../v1/user?x=, 1, ''",
    "a0e99841-438c-4a64-b679-ae501e7d6091, 1, Cartesia",
    "21m00Tcm4TlvDq8ikWAM, 1, ElevenLabs"
  })
  void aClientsVoiceIsUsedOnlyIfItCanBeThisVendors(String voice, double speed, String owner)
      throws Exception {
    assertSpeaks(SynthesisSession.open(synthesizer(LONG).withVoice(voice, speed), call), "Hi.");

    String sent = vendor.connection(0).path() + vendor.messages();
    assertThat(sent.contains(voice)).isEqualTo(owner.equals(cartesia ? "Cartesia" : "ElevenLabs"));
    assertThat(sent.contains("\"speed\"")).isEqualTo(speed != 1);
  }

  @Test
  void aTransformSpeaksItsText() throws Exception {
    Chunk text = Chunk.route("a", Chunk.Role.MODEL, "", "").text("Good day.").beginning().ending();
    List<Chunk> output = Streams.drain(synthesizer(LONG).transform(call, ChunkStream.of(text)));
    assertThat(Streams.audio(output)).isEqualTo(speech("Good day.", 24_000));
  }
}
