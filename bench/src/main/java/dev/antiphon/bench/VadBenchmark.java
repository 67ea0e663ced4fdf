package dev.antiphon.bench;

import static dev.antiphon.providers.internal.vad.VoiceModel.MAX_BATCH;
import static dev.antiphon.providers.internal.vad.VoiceModel.WINDOW_SAMPLES;

import dev.antiphon.providers.internal.local.SileroVad;
import dev.antiphon.providers.internal.vad.FastVad;
import dev.antiphon.providers.internal.vad.VoiceModel;
import java.nio.ShortBuffer;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/// Scores one 32 ms window for speech, as one of a batch. The weights stay in the processor's cache
/// here, which a server's other work does not allow.
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class VadBenchmark extends ShortRun {
  @Param({"vector", "onnx"})
  public String runtime;

  @Param({"1", "2", "4", "8", "32"})
  public int batch;

  private final VoiceModel.State[] states = new VoiceModel.State[MAX_BATCH];
  private final short[][] windows = new short[MAX_BATCH][];
  private final float[] probabilities = new float[MAX_BATCH];
  private VoiceModel model;
  private short[][] speech;
  private int next;

  @Setup
  public void open() {
    model = runtime.equals("vector") ? FastVad.open() : SileroVad.bundled();
    Arrays.setAll(states, _ -> model.newState());
    short[][] frames = SyntheticSpeech.frames(16_000);
    var audio = ShortBuffer.allocate(frames.length * frames[0].length);
    Arrays.stream(frames).forEach(audio::put);
    speech = new short[audio.flip().remaining() / WINDOW_SAMPLES][WINDOW_SAMPLES];
    Arrays.stream(speech).forEach(audio::get);
  }

  @TearDown
  public void close() {
    model.close();
  }

  @Benchmark
  @OperationsPerInvocation(MAX_BATCH)
  public float window() {
    for (int done = 0; done < MAX_BATCH; done += batch) {
      next = (next + 1) % speech.length;
      for (int i = 0; i < batch; i++) {
        windows[i] = speech[(next + i) % speech.length];
      }
      model.score(states, windows, batch, probabilities);
    }
    return probabilities[0];
  }
}
