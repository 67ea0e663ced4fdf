package dev.antiphon.media;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.testing.Background;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The three endings, which both kinds of stream share.
abstract class ChunkStreamSuite {
  abstract ChunkStream stream();

  /// Returns false if the stream refused the chunk.
  abstract boolean write(Chunk chunk) throws InterruptedException;

  abstract void close();

  abstract void fail(StreamException cause);

  static Chunk chunk(int number) {
    return Chunk.route("r", Chunk.Role.USER, "", "").at(number);
  }

  private void end(String how, StreamException cause) {
    switch (how) {
      case "close" -> close();
      case "fail" -> fail(cause);
      default -> stream().abort(cause);
    }
  }

  private String read() throws InterruptedException {
    try {
      Chunk chunk = stream().next();
      return chunk == null ? "end" : "chunk " + chunk.timestampMillis();
    } catch (StreamException e) {
      return e.getMessage();
    }
  }

  @ParameterizedTest
  @CsvSource({"close, chunk 1, end", "fail, chunk 1, the cause", "abort, the cause, the cause"})
  void theFirstEndingWins(String how, String first, String then) throws Exception {
    write(chunk(1));
    end(how, new StreamException("the cause"));
    for (String late : List.of("abort", "fail", "close")) {
      end(late, new StreamException("too late"));
    }
    assertThat(write(chunk(2))).isFalse();
    assertThat(List.of(read(), read(), read())).containsExactly(first, then, then);
  }

  @ParameterizedTest
  @CsvSource({"close, end", "fail, the cause", "abort, the cause"})
  void anEndingWakesTheReader(String how, String seen) throws Exception {
    var reader = Background.blocked(this::read);
    end(how, new StreamException("the cause"));
    assertThat(reader.result()).isEqualTo(seen);
  }

  @Test
  void anInterruptWakesTheReader() {
    var reader = Background.blocked(this::read);
    reader.interrupt();
    assertThatThrownBy(reader::result).hasCauseInstanceOf(InterruptedException.class);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyChunkArrivesInOrderBeforeTheEnd(boolean virtual) throws Exception {
    var reader =
        new Background<>(
            virtual,
            () -> {
              int count = 0;
              for (Chunk chunk; (chunk = stream().next()) != null; count++) {
                assertThat(chunk.timestampMillis()).isEqualTo(count);
              }
              return count;
            });
    for (int i = 0; i < 5_000; i++) {
      write(chunk(i));
    }
    close();
    assertThat(reader.result()).isEqualTo(5_000);
  }
}
