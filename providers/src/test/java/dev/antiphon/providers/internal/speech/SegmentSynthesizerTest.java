package dev.antiphon.providers.internal.speech;

import static dev.antiphon.providers.testing.Streams.describe;
import static dev.antiphon.providers.testing.Streams.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.InputRing;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.testing.Streams;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SegmentSynthesizerTest {
  private static final AudioFormat PCM = AudioFormat.pcm(8000);
  private static final Duration WAIT = Duration.ofSeconds(60);
  private static final Chunk A = Chunk.route("a", Chunk.Role.MODEL, "me", Chunk.ASSISTANT);
  private static final Chunk B = Chunk.route("b", Chunk.Role.MODEL, "me", Chunk.ASSISTANT);

  private final Scope scope = new Scope();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final Semaphore stalled = new Semaphore(0);
  private final Semaphore released = new Semaphore(0);

  /// One byte for each character, unless the text asks for a fault.
  private final Synthesizer synthesizer =
      new SegmentSynthesizer(
          (text, request, out) -> {
            requests.add(text);
            switch (text) {
              case "Fail." -> throw new StreamException("refused");
              case "Mute." -> out.audio(PCM, new byte[0]);
              case "Switch." -> out.audio(AudioFormat.pcm(16_000), new byte[2]);
              case "Long." -> {
                out.audio(PCM, new byte[600 * 16_000]);
                out.audio(PCM, new byte[2]);
              }
              default -> out.audio(PCM, new byte[text.length()]);
            }
            if (text.equals("Stall!")) {
              request.own(released::release);
              stalled.release();
              new CountDownLatch(1).await();
            }
          },
          200);

  @AfterEach
  void leavesNoThread() throws InterruptedException {
    scope.close();
    assertThat(scope.awaitEnd(WAIT)).isTrue();
  }

  private static Chunk whole(Chunk route, String text) {
    return route.text(text).beginning().ending();
  }

  private List<String> run(Chunk... input) throws InterruptedException {
    List<Chunk> output = drain(synthesizer.transform(scope, ChunkStream.of(input)));
    assertThat(scope.awaitEnd(WAIT)).isTrue();
    return output.stream().map(Streams::describe).toList();
  }

  @Test
  void speaksAWholeSentenceInOneRequest() throws InterruptedException {
    assertThat(run(whole(A, "That is a good question, **Ann**.")))
        .containsExactly("a:<#29", "a:#0>");
    assertThat(requests).containsExactly("That is a good question, Ann.");
  }

  @Test
  void keepsInterleavedRoutesApartAndEndsThemAtEof() throws InterruptedException {
    assertThat(
            run(
                A.text("That is a good ").beginning(),
                B.text("Other").beginning(),
                A.text("question, Ann."),
                B.text(" one.").ending()))
        .containsExactly("a:<#24", "b:<#10", "b:#0>", "a:#4", "a:#0>");
  }

  @Test
  void keepsTheRoutesIdentityAndInventsOnlyAMissingId() throws InterruptedException {
    Chunk unnamed = Chunk.route("", Chunk.Role.TOOL, "me", "label");
    List<Chunk> output = drain(synthesizer.transform(scope, ChunkStream.of(whole(unnamed, "Hi"))));
    String id = output.getFirst().streamId();
    assertThat(id).isNotEmpty();
    assertThat(output)
        .extracting(chunk -> chunk.carrying(null))
        .containsOnly(Chunk.route(id, Chunk.Role.TOOL, "me", "label"));
  }

  @Test
  void passesOtherChunksThroughInOrder() throws InterruptedException {
    assertThat(run(A.beginning(), A.text("Hi").beginning(), B.audio(PCM, new byte[6]), A.ending()))
        .containsExactly("a:<control", "b:#6", "a:<#2", "a:#0>", "a:control>");
  }

  @Test
  void speaksOnlyTheLastRevision() throws InterruptedException {
    Chunk first = A.carrying(new Chunk.Text("One. Two. ", true)).beginning();
    run(first, A.carrying(new Chunk.Text("Won.", true)).ending());
    assertThat(requests).containsExactly("Won.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          😀                | a:<#0>
          Fail. Never.     | a:<#0>refused
          Hi. Fail. Never. | a:<#3 a:#0>refused
          Mute.            | a:<#0>The synthesiser returned no audio
          Hi. Switch.      | a:<#3 a:#0>The audio changed from
          Long.            | a:<#9600000 a:#0>The speech is over ten minutes long
          """)
  void anEmptyOrFailedRouteEndsOnceAndTheNextWorks(String text, String expected)
      throws InterruptedException {
    assertThat(String.join(" ", run(whole(A, text), whole(B, "Next."))))
        .startsWith(expected)
        .endsWith(" b:<#5 b:#0>");
    assertThat(requests).doesNotContain("Never.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anInterruptionCancelsTheRequestAndTakesBackUnreadAudio(boolean heardSome)
      throws InterruptedException {
    var input = new InputRing(8);
    ChunkStream output = synthesizer.transform(scope, input);
    input.write(A.text("One. Stall! Never. ").beginning(), WAIT);
    stalled.acquire();
    if (heardSome) {
      assertThat(describe(output.next())).isEqualTo("a:<#4");
    }
    input.write(A.text("").failing(Chunk.Failure.INTERRUPTED), WAIT);
    input.write(whole(B, "Next."), WAIT);
    input.close();
    assertThat(scope.awaitEnd(WAIT)).isTrue();
    assertThat(drain(output))
        .map(Streams::describe)
        .containsExactly(heardSome ? "a:#0>interrupted" : "a:<#0>interrupted", "b:<#5", "b:#0>");
    assertThat(requests).containsExactly("One.", "Stall!", "Next.");
    assertThat(released.availablePermits()).isOne();
  }

  @Test
  void finishedButUnreadAudioCanStillBeInterrupted() throws InterruptedException {
    var input = new InputRing(8);
    ChunkStream output = synthesizer.transform(scope, input);
    input.write(whole(A, "One."), WAIT);
    input.write(whole(B, "Stall!"), WAIT);
    stalled.acquire();
    input.write(A.failing(Chunk.Failure.INTERRUPTED), WAIT);
    input.write(B.failing(Chunk.Failure.INTERRUPTED), WAIT);
    input.close();
    assertThat(scope.awaitEnd(WAIT)).isTrue();
    assertThat(drain(output))
        .map(Streams::describe)
        .containsExactly(
            "a:<#0>interrupted",
            "b:<#0>interrupted",
            "a:control>interrupted",
            "b:control>interrupted");
  }

  @Test
  void aFailedInputEndsOpenRoutesAndThenTheOutput() throws InterruptedException {
    var input = new InputRing(8);
    input.write(A.text("One. Tw").beginning(), WAIT);
    input.fail(new StreamException("lost"));
    ChunkStream output = synthesizer.transform(scope, input);
    assertThat(describe(output.next())).isEqualTo("a:<#4");
    assertThat(describe(output.next())).isEqualTo("a:#0>lost");
    assertThatThrownBy(output::next).hasMessage("lost");
  }

  @Test
  void anErrorInTheEngineEndsItsRouteAndReachesTheScope() throws InterruptedException {
    var thrown = new LinkedBlockingQueue<Throwable>();
    var broken =
        new SegmentSynthesizer(
            (_, _, _) -> {
              throw new LinkageError("missing");
            },
            200);
    try (var watched = new Scope((_, cause) -> thrown.add(cause))) {
      ChunkStream output = broken.transform(watched, ChunkStream.of(whole(A, "Hi.")));
      assertThat(thrown.take()).hasMessage("missing");
      assertThat(watched.awaitEnd(WAIT)).isTrue();
      assertThat(output.next().failure()).isNotNull();
    }
  }

  @Test
  void cancellingAbortsBothStreamsAndTheRequest() throws InterruptedException {
    var input = new InputRing(8);
    ChunkStream output = synthesizer.transform(scope, input);
    input.write(whole(A, "Stall!"), WAIT);
    stalled.acquire();
    scope.close();
    assertThatThrownBy(output::next).hasMessageContaining("cancelled");
    assertThatThrownBy(() -> input.write(A, WAIT)).hasMessageContaining("cancelled");
    assertThat(released.availablePermits()).isOne();
  }
}
