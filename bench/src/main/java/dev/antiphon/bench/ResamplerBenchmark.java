package dev.antiphon.bench;

import dev.antiphon.media.internal.codec.Resampler;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/// Resamples one 20 ms frame.
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class ResamplerBenchmark extends ShortRun {
  @Param({"24000:16000", "48000:16000", "16000:24000", "24000:8000", "44100:16000"})
  public String rates;

  private final Checksum sink = new Checksum();
  private Resampler resampler;
  private short[][] frames;
  private int next;

  @Setup
  public void open() {
    Resampler.useVectorApi();
    String[] pair = rates.split(":", 2);
    resampler = new Resampler(Integer.parseInt(pair[0]), Integer.parseInt(pair[1]));
    frames = SyntheticSpeech.frames(Integer.parseInt(pair[0]));
  }

  @Benchmark
  public int resample() throws InterruptedException {
    short[] frame = frames[next++ & (SyntheticSpeech.FRAMES - 1)];
    resampler.process(frame, 0, frame.length, sink);
    return sink.value;
  }
}
