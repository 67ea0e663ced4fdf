package dev.antiphon.providers.internal.vad;

import static dev.antiphon.providers.internal.vad.VoiceModel.MAX_BATCH;
import static dev.antiphon.providers.internal.vad.VoiceModel.WINDOW_SAMPLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.antiphon.media.internal.codec.AudioFiles;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.internal.local.SileroVad;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FastVadTest {
  @BeforeAll
  static void needsTheVectorApi() {
    assumeTrue(FastVad.suitsThisJvm(), () -> "To run these, " + FastVad.obstacle().orElseThrow());
  }

  @Test
  void matchesOnnxRuntimeOnGeneratedSignals() {
    assertMatchesOnnxRuntime(Signals.generated(400));
  }

  @ParameterizedTest
  @ValueSource(strings = {"austen-0870.wav", "cards-001.wav", "zh-complete.wav"})
  void matchesOnnxRuntimeOnAMinuteOfSpeechFromQuietToClipped(String name) throws IOException {
    short[] clip = AudioFiles.read(Prerequisites.outsideData("speech/" + name), 16_000);
    var random = new Random(1);
    int cycle = clip.length + 30_001;
    var calls = new ArrayList<short[]>();
    for (double[] mix : new double[][] {{1, 0}, {1, 100}, {0.01, 1}, {30, 0}}) {
      calls.add(
          Signals.of(
              1_875,
              i ->
                  (i % cycle < clip.length ? mix[0] * clip[i % cycle] : 0)
                      + mix[1] * random.nextGaussian()));
    }

    assertMatchesOnnxRuntime(calls);
  }

  @Test
  void scoresACallTheSameInAnyBatchOnAnyInstanceAndThread() {
    assertBatchesChangeNothing();
  }

  static void assertBatchesChangeNothing() {
    int steps = 100;
    List<short[]> signals = Signals.generated(steps);
    List<float[]> alone = signals.stream().map(audio -> scores(FastVad.open(), audio)).toList();

    IntStream.range(0, 4).parallel().forEach(seed -> mixBatches(seed, signals, alone, steps));
  }

  private static void mixBatches(int seed, List<short[]> signals, List<float[]> alone, int steps) {
    var random = new Random(seed);
    VoiceModel[] models = {FastVad.open(), FastVad.open()};
    var calls = new ArrayList<>(IntStream.range(0, MAX_BATCH).boxed().toList());
    var states = calls.stream().map(_ -> models[0].newState()).toList();
    int[] next = new int[MAX_BATCH];
    float[] scores = new float[MAX_BATCH];
    for (int step = 0; step < steps; step++) {
      Collections.shuffle(calls, random);
      var batch = calls.subList(0, step % (MAX_BATCH + 1));
      models[random.nextInt(2)].score(
          batch.stream().map(states::get).toArray(VoiceModel.State[]::new),
          batch.stream()
              .map(call -> Signals.window(signals.get(call % signals.size()), next[call]))
              .toArray(short[][]::new),
          batch.size(),
          scores);
      for (int i = 0; i < batch.size(); i++) {
        int call = batch.get(i);
        assertThat(scores[i])
            .isCloseTo(alone.get(call % alone.size())[next[call]++], within(1e-7f));
      }
    }
  }

  @Test
  void tenMinutesOfSilenceLeaveNoSubnormalNumberInTheMemory() {
    VoiceModel model = FastVad.open();
    var state = (SileroState) model.newState();
    short[] voice = Signals.generated(30).getLast();
    int subnormals = 0;
    for (int i = 0; i < 18_750; i++) {
      short[] window = i < 30 ? Signals.window(voice, i) : new short[WINDOW_SAMPLES];
      model.score(new VoiceModel.State[] {state}, new short[][] {window}, 1, new float[1]);
      for (float[] memory : List.of(state.cell, state.output)) {
        for (float value : memory) {
          // With room for the smallest weight that it is multiplied by.
          subnormals += value == 0 || Math.abs(value) > 1e8 * Float.MIN_NORMAL ? 0 : 1;
        }
      }
    }

    assertThat(subnormals).isZero();
  }

  @Test
  void refusesABasisThatIsNoFourierTransform() {
    float[] basis = new SileroFile().fourierBasis();
    basis[(SileroFile.BINS + 7) * 256 + 100] += 1e-4f;

    assertThatThrownBy(() -> Spectrum.taperOf(basis)).hasMessageContaining("bin 7");
  }

  /// The model's memory magnifies rounding. After some stretches of digital silence, ONNX Runtime
  /// is itself 1e-4 from the same model in double precision, so a few windows get more room.
  static void assertMatchesOnnxRuntime(List<short[]> calls) {
    var expected = new ArrayList<Float>();
    var errors = new ArrayList<Float>();
    try (var reference = SileroVad.bundled()) {
      for (short[] audio : calls) {
        float[] wanted = scores(reference, audio);
        float[] got = scores(FastVad.open(), audio);
        for (int i = 0; i < wanted.length; i++) {
          expected.add(wanted[i]);
          errors.add(Math.abs(got[i] - wanted[i]));
        }
      }
    }
    Collections.sort(errors);
    assertThat(errors.get(errors.size() / 2)).as("the median error").isLessThan(2e-6f);
    assertThat(errors.get(errors.size() * 995 / 1000)).as("99.5% of errors").isLessThan(1e-4f);
    assertThat(errors.getLast()).as("the largest error").isLessThan(1e-3f);
    // Near 0 and 1 the sigmoid would hide an error.
    assertThat(expected).anyMatch(p -> p > 0.9).anyMatch(p -> p > 0.3 && p < 0.7);
  }

  private static float[] scores(VoiceModel model, short[] audio) {
    VoiceModel.State[] state = {model.newState()};
    float[] scores = new float[audio.length / WINDOW_SAMPLES];
    float[] score = new float[1];
    for (int i = 0; i < scores.length; i++) {
      model.score(state, new short[][] {Signals.window(audio, i)}, 1, score);
      scores[i] = score[0];
    }
    return scores;
  }
}
