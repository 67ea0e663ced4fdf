package dev.antiphon.providers.internal.speech;

import static dev.antiphon.providers.testing.Streams.describe;
import static dev.antiphon.providers.testing.Streams.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.InputRing;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.testing.Streams;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BatchRecognizerTest {
  private static final AudioFormat PCM = AudioFormat.pcm(16_000);
  private static final Duration WAIT = Duration.ofSeconds(60);
  private static final Chunk A = Chunk.route("a", Chunk.Role.USER, "", "");
  private static final Chunk B = Chunk.route("b", Chunk.Role.USER, "", "");
  private static final int FAILS = 13;
  private static final int STALLS = 17;

  private final Scope scope = new Scope();
  private final Semaphore stalled = new Semaphore(0);

  /// Its transcript is the number of samples.
  private final Recognizer recognizer =
      new BatchRecognizer(
          (samples, _) -> {
            if (samples.length == FAILS) {
              throw new StreamException("refused");
            }
            if (samples.length == STALLS) {
              stalled.release();
              new CountDownLatch(1).await();
            }
            return String.valueOf(samples.length);
          });

  @AfterEach
  void leavesNoThread() throws InterruptedException {
    scope.close();
    assertThat(scope.awaitEnd(WAIT)).isTrue();
  }

  private static Chunk bytes(Chunk route, int count) {
    return route.audio(PCM, new byte[count]);
  }

  private String run(Chunk... input) throws InterruptedException {
    return drain(recognizer.transform(scope, ChunkStream.of(input))).stream()
        .map(Streams::describe)
        .collect(Collectors.joining(" "));
  }

  @Test
  void transcribesAllTheAudioWhereverItIsCut() throws InterruptedException {
    Chunk unnamed = Chunk.route("", Chunk.Role.USER, "", "");
    assertThat(run(bytes(A, 3).beginning(), bytes(unnamed, 4), bytes(A, 1).ending()))
        .isEqualTo("a:< a:4>");
  }

  @Test
  void labelsTheTranscript() throws InterruptedException {
    assertThat(recognizer.transform(scope, ChunkStream.of(bytes(A, 2))).next())
        .isEqualTo(
            Chunk.route("a", Chunk.Role.USER, "transcript", "transcript").text("").beginning());
  }

  @Test
  void aRouteEosOrEofEndsAudioButATextEosDoesNot() throws InterruptedException {
    assertThat(
            run(
                bytes(A, 2).beginning(),
                A.text("hi").ending(),
                bytes(A, 2),
                A.ending(),
                bytes(B, 2)))
        .isEqualTo("a:< a:hi> a:2> a:control> b:< b:1>");
  }

  @Test
  void anEmptyOrFailedRouteEndsOnceAndTheNextWorks() throws InterruptedException {
    assertThat(
            run(
                bytes(A, 0).beginning().ending(),
                bytes(A, 2 * FAILS).beginning().ending(),
                bytes(A, 2).beginning().failing(new Chunk.Failure("lost", "", false)),
                bytes(A, 2).beginning().ending()))
        .isEqualTo("a:< a:> a:< a:>refused a:< a:>lost a:< a:1>");
  }

  @Test
  void aNewRouteInterruptsTheOpenOne() throws InterruptedException {
    assertThat(
            run(
                bytes(A, 2).beginning(),
                bytes(B, 4).beginning(),
                bytes(A, 2).ending(),
                bytes(B, 2).ending()))
        .isEqualTo("a:< a:>interrupted b:< b:3>");
  }

  @Test
  void keepsTenMinutesAndNoMore() throws InterruptedException {
    Chunk full = bytes(A, 600 * 32_000).beginning();
    assertThat(run(full, bytes(A, 2), bytes(A, 2), bytes(A, 0).ending(), full.ending()))
        .isEqualTo("a:< a:>The utterance is over ten minutes long a:< a:9600000>");
  }

  @Test
  void aFailedInputEndsTheTranscriptAndThenTheOutput() throws InterruptedException {
    var input = new InputRing(8);
    input.write(bytes(A, 2).beginning(), WAIT);
    input.fail(new StreamException("lost"));
    ChunkStream output = recognizer.transform(scope, input);
    assertThat(describe(output.next())).isEqualTo("a:<");
    assertThat(describe(output.next())).isEqualTo("a:>lost");
    assertThatThrownBy(output::next).hasMessage("lost");
  }

  @Test
  void cancellingAbortsBothStreams() throws InterruptedException {
    var input = new InputRing(8);
    ChunkStream output = recognizer.transform(scope, input);
    input.write(bytes(A, 2 * STALLS).beginning().ending(), WAIT);
    stalled.acquire();
    scope.close();
    assertThatThrownBy(output::next).hasMessageContaining("cancelled");
    assertThatThrownBy(() -> input.write(A, WAIT)).hasMessageContaining("cancelled");
  }
}
