package dev.antiphon.media;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OutputBufferTest extends ChunkStreamSuite {
  private static final Chunk MEBIBYTE = chunk(0).audio(AudioFormat.pcm(8_000), new byte[1 << 20]);

  private final OutputBuffer buffer = new OutputBuffer();

  @Override
  ChunkStream stream() {
    return buffer;
  }

  @Override
  boolean write(Chunk chunk) {
    return buffer.append(chunk);
  }

  @Override
  void close() {
    buffer.close();
  }

  @Override
  void fail(StreamException cause) {
    buffer.fail(cause);
  }

  @Test
  void onlyUnreadChunksCanBeWithdrawn() throws Exception {
    IntStream.range(0, 5).forEach(i -> buffer.append(chunk(i)));
    buffer.next();
    assertThat(buffer.withdraw(chunk -> chunk.timestampMillis() % 2 == 0))
        .containsExactly(chunk(2), chunk(4));
    assertThat(List.of(buffer.next(), buffer.next())).containsExactly(chunk(1), chunk(3));
  }

  @Test
  void tooMuchUnreadOutputFailsTheStreamAfterWhatIsQueued() throws Exception {
    assertThat(IntStream.range(0, 100).filter(_ -> buffer.append(MEBIBYTE)).count()).isEqualTo(63);
    for (int i = 0; i < 63; i++) {
      assertThat(buffer.next()).isSameAs(MEBIBYTE);
    }
    assertThatThrownBy(buffer::next).hasMessageContaining("64 MiB");
  }

  @Test
  void whatWasReadOrWithdrawnDoesNotCountAgainstTheLimit() throws Exception {
    for (int i = 0; i < 100; i++) {
      buffer.append(MEBIBYTE);
      assertThat(buffer.append(MEBIBYTE)).isTrue();
      buffer.next();
      buffer.withdraw(_ -> true);
    }
  }
}
