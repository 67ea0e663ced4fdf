package dev.antiphon.providers.internal.local;

import static dev.antiphon.providers.internal.vad.VoiceModel.MAX_BATCH;
import static dev.antiphon.providers.internal.vad.VoiceModel.WINDOW_SAMPLES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.antiphon.providers.internal.vad.SileroFile;
import dev.antiphon.providers.internal.vad.VoiceModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SileroVadTest {
  private static final SileroVad VAD = SileroVad.bundled();

  @AfterAll
  static void close() {
    VAD.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"austen-0880.wav", "cards-001.wav"})
  void findsRealSpeech(String clip) throws IOException {
    float[] scores = scoreAlone(Clips.read(clip));

    long voiced = IntStream.range(0, scores.length).filter(i -> scores[i] > 0.5).count();
    assertThat(voiced).isGreaterThan(scores.length / 3);
  }

  @Test
  void findsNoSpeechInSilenceNoiseOrATone() {
    var random = new Random(1);
    short[] audio = new short[48_000];
    for (int i = 0; i < 16_000; i++) {
      audio[16_000 + i] = (short) (random.nextGaussian() * 1_000);
      audio[32_000 + i] = (short) (Math.sin(i * 2 * Math.PI * 1_000 / 16_000) * 8_000);
    }

    for (float score : scoreAlone(audio)) {
      assertThat(score).isBetween(0f, 0.5f);
    }
  }

  @Test
  void scoresACallTheSameInAnyBatchAndOnAnyInstance() {
    int steps = 20;
    var random = new Random(2);
    short[][] calls = new short[MAX_BATCH][];
    Arrays.setAll(calls, call -> buzz(90 + 7 * call, steps * WINDOW_SAMPLES));
    float[][] alone = Arrays.stream(calls).map(SileroVadTest::scoreAlone).toArray(float[][]::new);
    assertThat(alone[0]).isNotEqualTo(alone[1]);
    var states = Stream.generate(VAD::newState).limit(MAX_BATCH).toList();
    var order = new ArrayList<>(IntStream.range(0, MAX_BATCH).boxed().toList());
    int[] next = new int[MAX_BATCH];

    try (var other = SileroVad.bundled()) {
      for (int step = 0; step < steps; step++) {
        Collections.shuffle(order, random);
        var batch = order.subList(0, step == 0 ? MAX_BATCH : 1 + random.nextInt(MAX_BATCH));
        float[] scores = new float[MAX_BATCH];
        (step % 2 == 0 ? VAD : other)
            .score(
                batch.stream().map(states::get).toArray(VoiceModel.State[]::new),
                batch.stream().map(call -> window(calls[call], next[call])).toArray(short[][]::new),
                batch.size(),
                scores);
        for (int i = 0; i < batch.size(); i++) {
          int call = batch.get(i);
          assertThat(scores[i]).isCloseTo(alone[call][next[call]++], within(1e-4f));
        }
      }
    }
  }

  @Test
  void readsWeightsFromAFile(@TempDir Path folder) throws IOException {
    Path copy = Files.write(folder.resolve("vad.onnx"), SileroFile.bytes());
    short[] window = buzz(120, WINDOW_SAMPLES);
    float[] score = new float[1];

    try (var vad = SileroVad.from(copy)) {
      vad.score(new VoiceModel.State[] {vad.newState()}, new short[][] {window}, 1, score);
    }

    assertThat(score).isEqualTo(scoreAlone(window));
  }

  @Test
  void namesAFileThatIsMissingOrNoModel(@TempDir Path folder) throws IOException {
    for (Path file :
        List.of(folder.resolve("absent.onnx"), Files.writeString(folder.resolve("a.txt"), "hi"))) {
      assertThatThrownBy(() -> SileroVad.from(file))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining(file + " is not a readable Silero VAD model");
    }
  }

  private static float[] scoreAlone(short[] audio) {
    VoiceModel.State[] state = {VAD.newState()};
    float[] scores = new float[audio.length / WINDOW_SAMPLES];
    float[] score = new float[1];
    for (int i = 0; i < scores.length; i++) {
      VAD.score(state, new short[][] {window(audio, i)}, 1, score);
      scores[i] = score[0];
    }
    return scores;
  }

  private static short[] window(short[] audio, int index) {
    return Arrays.copyOfRange(audio, index * WINDOW_SAMPLES, (index + 1) * WINDOW_SAMPLES);
  }

  /// A swelling sawtooth, enough like a voice for its scores to depend on the past.
  private static short[] buzz(int hertz, int length) {
    short[] audio = new short[length];
    for (int i = 0; i < length; i++) {
      audio[i] = (short) ((i * hertz % 16_000 - 8_000) * Math.sin(i / 900.0));
    }
    return audio;
  }
}
