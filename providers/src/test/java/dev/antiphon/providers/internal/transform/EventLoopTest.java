package dev.antiphon.providers.internal.transform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.InputRing;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.BadAudioException;
import dev.antiphon.media.internal.pacing.TimedStream;
import dev.antiphon.media.testing.Background;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EventLoopTest {
  private final Scope scope = new Scope();

  @AfterEach
  void everyThreadEnds() throws InterruptedException {
    assertThat(scope.awaitEnd(Background.PATIENCE)).isTrue();
  }

  private ChunkStream run(Consumer<EventLoop> start) {
    return EventLoop.start(
        "test",
        scope,
        new InputRing(4),
        loop ->
            new Transform() {
              @Override
              public void start() {
                start.accept(loop);
              }

              @Override
              public boolean accept(Chunk chunk) {
                return true;
              }

              @Override
              public void inputEnded() {}
            });
  }

  @Test
  void closingAnEventSourceDropsWhatItHasAlreadyPosted() throws Exception {
    ChunkStream output =
        run(
            loop -> {
              EventSource old = loop.eventSource();
              old.post(0, () -> loop.publisher().response().end());
              old.close();
              loop.eventSource().post(0, loop::finish);
            });

    assertThat(output.next()).isNull();
  }

  @Test
  void aChunkThatWaitedInItsStreamKeepsItsAge() throws Exception {
    long hour = Duration.ofHours(1).toNanos();
    ChunkStream chunks = ChunkStream.of(Chunk.route("in", Chunk.Role.USER, "", "").beginning());
    var input =
        new TimedStream() {
          @Override
          public Chunk next() throws InterruptedException {
            return chunks.next();
          }

          @Override
          public void abort(StreamException cause) {}

          @Override
          public long arrivalNanos() {
            return System.nanoTime() - hour;
          }
        };
    var arrival = new AtomicLong();
    ChunkStream output =
        EventLoop.start(
            "test",
            scope,
            input,
            loop ->
                new Transform() {
                  @Override
                  public boolean accept(Chunk chunk) {
                    arrival.set(loop.arrival());
                    return true;
                  }

                  @Override
                  public void inputEnded() {
                    loop.finish();
                  }
                });

    assertThat(output.next()).isNull();
    assertThat(arrival.get()).isBetween(-hour, -hour / 2);
  }

  @Test
  void aTimerRunsAtItsLatestSetting() throws Exception {
    ChunkStream output =
        run(
            loop -> {
              Timer cancelled = loop.timer(() -> loop.publisher().response().end());
              cancelled.after(Duration.ZERO);
              cancelled.cancel();
              Timer end = loop.timer(loop::finish);
              end.after(Duration.ofDays(1));
              loop.timer(() -> end.after(Duration.ofMillis(5))).after(Duration.ofMillis(5));
            });

    assertThat(output.next()).isNull();
  }

  @Test
  void aTimerThatClosesItselfDoesNotHoldUpTheNextOneThatIsDue() throws Exception {
    ChunkStream output =
        run(
            loop -> {
              var first = new AtomicReference<Timer>();
              first.set(loop.timer(() -> first.get().close()));
              first.get().after(Duration.ofMillis(5));
              loop.timer(loop::finish).after(Duration.ofMillis(5));
            });

    assertThat(output.next()).isNull();
  }

  @Test
  void keepAliveSilenceMakesUpForTheWaitBeforeIt() throws Exception {
    ChunkStream output =
        run(
            loop -> {
              var listener =
                  new AudioUploader.Listener() {
                    long sentNanos;

                    @Override
                    public void send(byte[] packet) {
                      sentNanos += 20_000_000;
                      if (sentNanos >= loop.now()) {
                        loop.finish();
                      } else if (loop.now() > Background.PATIENCE.toNanos()) {
                        throw new StreamException("The upload stays behind real time");
                      }
                    }

                    @Override
                    public void badAudio(BadAudioException cause) {
                      throw cause;
                    }
                  };
              AudioUploader uploader = AudioUploader.pcm(loop, 20, listener);
              uploader.keepAlive(true);
              uploader.resume();
            });

    assertThat(output.next()).isNull();
  }

  @Test
  void tooManyWaitingEventsFailTheTransformAndDoNotBlockTheirSource() {
    ChunkStream output =
        run(
            loop -> {
              EventSource source = loop.eventSource();
              IntStream.range(0, 100).forEach(_ -> source.post(1 << 20, () -> {}));
            });

    assertThatThrownBy(output::next).hasMessageContaining("64 MiB");
  }

  @Test
  void whatAnEventThrowsEndsOpenRoutesAndThenTheStream() throws Exception {
    var cause = new StreamException("Lost");
    ChunkStream output =
        run(
            loop -> {
              loop.publisher().response();
              loop.eventSource()
                  .post(
                      0,
                      () -> {
                        throw cause;
                      });
            });

    assertThat(output.next().failure()).isEqualTo(cause.failure());
    assertThatThrownBy(output::next).isSameAs(cause);
  }
}
