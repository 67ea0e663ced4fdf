package dev.antiphon.providers.internal.vad;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.antiphon.providers.internal.local.SileroVad;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlainSileroTest {
  private static final int STEPS = 200;

  @Test
  void matchesOnnxRuntimeOnABatchOfCalls() {
    float[] expected = scores(SileroVad.bundled());

    assertThat(scores(new PlainSilero())).containsExactly(expected, within(1e-3f));
    // Near 0 and 1 the sigmoid would hide an error.
    assertThat(IntStream.range(0, expected.length).mapToDouble(i -> expected[i]))
        .anyMatch(p -> p > 0.9)
        .anyMatch(p -> p > 0.3 && p < 0.7);
  }

  private static float[] scores(VoiceModel model) {
    List<short[]> calls = Signals.generated(STEPS);
    int count = calls.size();
    float[] all = new float[STEPS * count];
    float[] batch = new float[count];
    try (model) {
      var states = calls.stream().map(_ -> model.newState()).toArray(VoiceModel.State[]::new);
      for (int step = 0; step < STEPS; step++) {
        short[][] windows = new short[count][];
        for (int call = 0; call < count; call++) {
          windows[call] = Signals.window(calls.get(call), step);
        }
        model.score(states, windows, count, batch);
        System.arraycopy(batch, 0, all, step * count, count);
      }
    }
    return all;
  }
}
