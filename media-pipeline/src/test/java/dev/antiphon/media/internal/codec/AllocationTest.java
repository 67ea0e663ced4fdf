package dev.antiphon.media.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Scope;
import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import dev.antiphon.media.testing.Prerequisites;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Frame stages allocate nothing. A checked pool records each loan, so the frame is held throughout
/// and the pool itself is left to the benchmarks.
class AllocationTest {
  private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private final FramePool frames = new FramePool(1);
  private final Frame frame = frames.acquire();
  private final short[] pcm = Signals.noise(1, 960);

  /// Linking and compiling allocate now and then, so one clean round is the proof.
  private static void assertAllocatesNothing(Scope.Task step) throws InterruptedException {
    long allocated = -1;
    for (int round = 0; round < 100 && allocated != 0; round++) {
      long before = THREADS.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 200; i++) {
        step.run();
      }
      allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
    }
    assertThat(allocated).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"pcm; rate=24000", "pcm; rate=44100", "pcmu", "pcma"})
  void rawAudio(String type) throws Exception {
    var format = AudioFormat.parse("audio/" + type);
    var decoder = AudioDecoder.open(format, 16_000);
    var encoder = FrameEncoder.open(format, OpusCodec.concentus());
    byte[] bytes = Streams.random(1, 961);
    assertAllocatesNothing(
        () -> {
          decoder.decode(bytes, 0, bytes.length, (_, _, _) -> {});
          encoder.encode(pcm, encoder.frameSamples(), frame);
        });
  }

  @Test
  void libopus() throws Exception {
    Prerequisites.require(OpusCodec.libopus().isPresent(), "libopus");
    OpusCodec codec = OpusCodec.libopus().orElseThrow();
    var heard = new short[320];
    try (var encoder = FrameEncoder.open(AudioFormat.parse("audio/opus"), codec);
        var decoder = codec.decoder(16_000)) {
      assertAllocatesNothing(
          () -> {
            encoder.encode(pcm, encoder.frameSamples(), frame);
            decoder.decode(frame.memory(), frame.length(), heard);
          });
    }
  }
}
