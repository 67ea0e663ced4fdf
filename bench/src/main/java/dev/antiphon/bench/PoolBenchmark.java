package dev.antiphon.bench;

import dev.antiphon.media.internal.ring.Frame;
import dev.antiphon.media.internal.ring.FramePool;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;

/// Takes a copy of one packet: into a pooled frame, or into a new array.
public class PoolBenchmark extends ShortRun {
  /// 20 ms of Opus, and of 24 kHz PCM.
  @Param({"80", "960"})
  public int bytes;

  private final FramePool pool = new FramePool(64);
  private final byte[] packet = new byte[Frame.CAPACITY];

  @Benchmark
  public Frame pooledFrame() {
    Frame frame = pool.acquire();
    frame.copyFrom(packet, 0, bytes);
    frame.release();
    return frame;
  }

  @Benchmark
  public byte[] heapArray() {
    return Arrays.copyOf(packet, bytes);
  }
}
