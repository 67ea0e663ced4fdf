package dev.antiphon.media.internal.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.testing.Background;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FramePoolTest {
  @Test
  void growsToItsCapacityWithSlotsThatDoNotOverlap() {
    try (var pool = new FramePool(100)) {
      List<Frame> frames = Stream.generate(pool::acquire).limit(100).toList();
      assertThatThrownBy(pool::acquire).hasMessage("All 100 frames are on loan");
      assertThat(pool.onLoan()).isEqualTo(100);
      IntStream.range(0, 100).forEach(i -> frames.get(i).memory().fill((byte) i));
      for (int i = 0; i < 100; i++) {
        assertThat(frames.get(i).memory().isNative()).isTrue();
        assertThat(frames.get(i).memory().toArray(ValueLayout.JAVA_BYTE)).containsOnly(i);
      }
      frames.forEach(Frame::release);
      assertThat(pool.onLoan()).isZero();
    }
  }

  @Test
  void aFrameCarriesBytesUpToItsCapacityAndComesBackEmpty() {
    var pool = new FramePool(1);
    Frame frame = pool.acquire();
    frame.copyFrom(new byte[] {1, 2, 3}, 1, 2);
    var copy = new byte[4];
    frame.copyTo(copy, 1);
    assertThat(copy).containsExactly(0, 2, 3, 0);
    int tooMany = Frame.CAPACITY + 1;
    assertThatThrownBy(() -> frame.copyFrom(new byte[tooMany], 0, tooMany))
        .isInstanceOf(IndexOutOfBoundsException.class);
    frame.release();
    assertThat(pool.acquire().length()).isZero();
  }

  @Test
  void aReleasedFrameCannotBeUsedOrReleasedAgain() {
    var pool = new FramePool(2);
    Frame frame = pool.acquire();
    frame.release();
    assertThatThrownBy(frame::release).hasMessageContaining("already released");
    assertThatThrownBy(frame::memory).hasMessageContaining("already released");
    assertThat(pool.onLoan()).isZero();
  }

  @Test
  void aLeakIsReportedWithWhereItWasAcquired() {
    var pool = new FramePool(2);
    pool.acquire();
    assertThatThrownBy(pool::close)
        .hasMessage("1 frames were never released")
        .cause()
        .hasStackTraceContaining("aLeakIsReportedWithWhereItWasAcquired");
  }

  @Test
  void noFrameIsLentToTwoThreadsAtOnce() throws Exception {
    try (var pool = new FramePool(4)) {
      var workers = new ArrayList<Background<Integer>>();
      for (int worker = 0; worker < 4; worker++) {
        int mark = worker;
        workers.add(new Background<>(worker < 2, () -> countClashes(pool, mark)));
      }
      for (Background<Integer> worker : workers) {
        assertThat(worker.result()).isZero();
      }
      assertThat(pool.onLoan()).isZero();
    }
  }

  private static int countClashes(FramePool pool, int mark) {
    int clashes = 0;
    for (int i = 0; i < 10_000; i++) {
      Frame frame = pool.acquire();
      frame.memory().set(ValueLayout.JAVA_INT, 0, mark);
      if (i % 100 == 0) {
        LockSupport.parkNanos(100_000);
      }
      clashes += frame.memory().get(ValueLayout.JAVA_INT, 0) == mark ? 0 : 1;
      frame.release();
    }
    return clashes;
  }
}
