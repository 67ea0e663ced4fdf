package dev.antiphon.bench;

import dev.antiphon.providers.internal.acoustic.SmartTurn;
import java.nio.ShortBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Setup;

/// Judges one pause by its sound, features included.
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class SmartTurnBenchmark extends ShortRun {
  private final SmartTurn model = SmartTurn.load();
  private List<short[]> pause;

  @Setup
  public void load() throws Exception {
    short[][] frames = SyntheticSpeech.frames(16_000);
    int silentFrames = 13;
    var audio = ShortBuffer.allocate((frames.length + silentFrames) * frames[0].length);
    Arrays.stream(frames).forEach(audio::put);
    pause = List.of(audio.array());
    model.classify(pause);
  }

  @Benchmark
  public double[] vector() throws Exception {
    return model.classify(pause);
  }

  /// Without the Vector API's module.
  @Benchmark
  @Fork(value = 1, jvmArgsPrepend = "--enable-native-access=ALL-UNNAMED")
  public double[] plain() throws Exception {
    return model.classify(pause);
  }
}
