package dev.antiphon.providers.internal.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.internal.speech.BatchRecognizer;
import dev.antiphon.providers.internal.speech.SegmentSynthesizer;
import dev.antiphon.providers.testing.Streams;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// A built-in provider's own session, and the adapter for a user's stage, behave alike.
class SessionsTest {
  private static final AudioFormat PCM = AudioFormat.pcm(8000);
  private static final Failure BUSY =
      Failure.of(Failure.Kind.RATE_LIMITED, "http_429", "Busy")
          .withRetryAfter(Duration.ofSeconds(1));

  private final Scope scope = new Scope();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final CountDownLatch stalled = new CountDownLatch(1);

  /// One byte for each character, unless the text asks for a fault.
  private final Synthesizer builtIn =
      new SegmentSynthesizer(
          (text, _, out) -> {
            requests.add(text);
            switch (text) {
              case "Fail." -> throw BUSY.toException();
              case "Mute." -> {}
              case "Long." -> out.audio(PCM, new byte[601 * 16_000]);
              case "Stall." -> {
                stalled.countDown();
                new CountDownLatch(1).await();
              }
              default -> out.audio(PCM, new byte[text.length()]);
            }
          },
          20);

  @AfterEach
  void leavesNoThread() throws InterruptedException {
    scope.close();
    assertThat(scope.awaitEnd(Duration.ofMinutes(1))).isTrue();
  }

  /// The length of each piece of audio.
  private List<Integer> speak(boolean adapted, String sentence) throws InterruptedException {
    Synthesizer users = builtIn::transform;
    var lengths = new ArrayList<Integer>();
    SynthesisSession.open(adapted ? users : builtIn, scope)
        .speak(sentence, scope, (_, bytes) -> lengths.add(bytes.length));
    return lengths;
  }

  /// Each piece of audio as its length, and `|` for the end of a sentence.
  private static String describe(SpeechStream speech) throws InterruptedException {
    var parts = new StringJoiner(" ");
    for (SpeechStream.Part part; (part = speech.next()) != null; ) {
      parts.add(part instanceof SpeechStream.Audio audio ? "" + audio.bytes().length : "|");
    }
    return parts.toString();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSentenceIsSpokenAsItIs(boolean adapted) throws InterruptedException {
    assertThat(speak(adapted, "Go. Press *.")).containsExactly(12);
    assertThat(requests).containsExactly("Go. Press *.");
  }

  @Test
  void aTransformCutsASentenceThatIsTooLongForTheEngine() throws InterruptedException {
    assertThat(speak(true, "It is far too long. Is it?")).containsExactly(19, 6);
    assertThat(requests).containsExactly("It is far too long.", "Is it?");
  }

  @ParameterizedTest
  @CsvSource({"Fail., http_429", "Mute., no_audio", "Long., too_long"})
  void aTransformsFailureKeepsItsCode(String sentence, String code) {
    assertThat(Failure.of(catchThrowable(() -> speak(true, sentence))).code()).isEqualTo(code);
  }

  @Test
  void cancellingFailsTheReaderOfATransform() throws InterruptedException {
    var reader = new FutureTask<>(() -> speak(true, "Stall."));
    Thread.startVirtualThread(reader);
    stalled.await();
    scope.close();
    assertThatThrownBy(reader::get).hasCauseInstanceOf(StreamException.class);
  }

  @Test
  void aBuiltInProvidersFailureKeepsItsType() {
    assertThat(Failure.of(catchThrowable(() -> speak(false, "Fail.")))).isEqualTo(BUSY);
    var recognizer =
        new BatchRecognizer(
            (_, _) -> {
              throw BUSY.toException();
            });
    assertThat(Failure.of(catchThrowable(() -> recognize(recognizer, new ArrayList<>()))))
        .isEqualTo(BUSY);
  }

  @Test
  void outputThatEndsInMidSentenceFails() {
    Chunk audio = Chunk.route("a", Chunk.Role.MODEL, "", "").audio(PCM, new byte[2]).beginning();
    assertThatThrownBy(() -> describe(SpeechStream.of(ChunkStream.of(audio))))
        .hasMessageContaining("mid-sentence");
  }

  @Test
  void aRouteThatEndsTwiceIsOneSentence() throws InterruptedException {
    Chunk route = Chunk.route("a", Chunk.Role.MODEL, "", "");
    ChunkStream output =
        ChunkStream.of(route.text("Hi"), route.audio(PCM, new byte[2]).ending(), route.ending());
    assertThat(describe(SpeechStream.of(output))).isEqualTo("2 |");
  }

  /// Recognises six bytes that come in two pieces.
  private String recognize(Recognizer recognizer, List<String> partials)
      throws InterruptedException {
    Iterator<AudioSource.Piece> pieces =
        List.of(new AudioSource.Piece(new byte[4], false), new AudioSource.Piece(new byte[2], true))
            .iterator();
    return RecognitionSession.open(recognizer, scope)
        .recognize(
            "u",
            pieces::next,
            scope,
            (text, endpoint) -> partials.add(endpoint ? text + "|" : text));
  }

  @Test
  void aBatchEngineGetsTheWholeUtteranceOnTheCallersThread() throws InterruptedException {
    var recognizer = new BatchRecognizer((pcm, _) -> pcm.length + " on " + Thread.currentThread());
    assertThat(recognize(recognizer, new ArrayList<>()))
        .isEqualTo("3 on " + Thread.currentThread());
  }

  @Test
  void aUsersRecogniserGetsOneRouteAndItsTranscriptsAreJoined() throws InterruptedException {
    Chunk route = Chunk.route("u", Chunk.Role.USER, "", Chunk.TRANSCRIPT);
    var inputs = new ArrayList<ChunkStream>();
    Recognizer users =
        (_, input) -> {
          inputs.add(input);
          return ChunkStream.of(
              route.text("Won"),
              route.carrying(new Chunk.Text("One.", true)).ending(),
              route.text("Two"));
        };
    var partials = new ArrayList<String>();
    assertThat(recognize(users, partials)).isEqualTo("One. Two");
    assertThat(partials).containsExactly("Won", "One.|", "One. Two");
    assertThat(inputs).hasSize(1);
    assertThat(Streams.drain(inputs.getFirst()))
        .map(Streams::describe)
        .containsExactly("u:<#4", "u:#2>");
  }
}
