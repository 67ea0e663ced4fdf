package dev.antiphon.media;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.testing.Background;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class InputRingTest extends ChunkStreamSuite {
  private final InputRing ring = new InputRing(8);

  @Override
  ChunkStream stream() {
    return ring;
  }

  @Override
  boolean write(Chunk chunk) throws InterruptedException {
    try {
      ring.write(chunk, Background.PATIENCE.multipliedBy(2));
      return true;
    } catch (StreamException e) {
      return false;
    }
  }

  @Override
  void close() {
    ring.close();
  }

  @Override
  void fail(StreamException cause) {
    ring.fail(cause);
  }

  private void fill() throws InterruptedException {
    for (int i = 0; i < 8; i++) {
      ring.write(chunk(i), Duration.ZERO);
    }
  }

  @Test
  void aReaderThatStoppedTimesTheWriterOut() throws Exception {
    fill();
    assertThatThrownBy(() -> ring.write(chunk(8), Duration.ofMillis(1)))
        .hasMessageContaining("stopped reading");
  }

  @Test
  void anAbortWakesTheWriter() throws Exception {
    fill();
    var writer = Background.blocked(() -> write(chunk(8)));
    ring.abort(new StreamException("the cause"));
    assertThat(writer.result()).isFalse();
  }
}
