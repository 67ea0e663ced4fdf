package dev.antiphon.internal.cli.dial;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.antiphon.providers.internal.vad.VoiceModel;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpeechFinderTest {
  private static final int MILLI = SpeechClip.RATE / 1000;

  /// Takes sound for speech, and like the real model goes on doing so for a while.
  private static final class LaggingModel implements VoiceModel {
    private int quietWindows = 100;

    @Override
    public State newState() {
      return new State() {};
    }

    @Override
    public void score(State[] states, short[][] windows, int count, float[] probabilities) {
      boolean loud = IntStream.range(0, WINDOW_SAMPLES).anyMatch(i -> windows[0][i] > 1000);
      quietWindows = loud ? 0 : quietWindows + 1;
      probabilities[0] = quietWindows <= 3 ? 1 : 0;
    }

    @Override
    public void close() {}
  }

  /// Milliseconds of silence and of sound in turn.
  private static Optional<SpeechClip> find(int... millis) throws InterruptedException {
    short[] samples = new short[IntStream.of(millis).sum() * MILLI];
    for (int i = 0, at = 0; i < millis.length; at += millis[i++] * MILLI) {
      Arrays.fill(samples, at, at + millis[i] * MILLI, (short) (i % 2 * 8000));
    }
    return new SpeechFinder(new LaggingModel()).find(samples);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 130, 20_000})
  void marksTheLastSampleOfSpeechWhateverSurroundsIt(int silence) throws InterruptedException {
    SpeechClip clip = find(silence, 1000, silence).orElseThrow();
    short[] sent = new short[3 * SpeechClip.RATE];
    clip.copy(0, sent);
    int[] sound = IntStream.range(0, sent.length).filter(i -> sent[i] != 0).toArray();

    assertThat(sound).hasSize(1000 * MILLI);
    assertThat(clip.speechEnd().toMillis()).isCloseTo(sound[sound.length - 1] / MILLI, within(10L));
    assertThat(clip.length()).isLessThan(Duration.ofSeconds(2));
  }

  @Test
  void tellsAPauseFromABreath() throws InterruptedException {
    assertThat(find(0, 500, 200, 500).orElseThrow().mayBeSplit()).isFalse();
    assertThat(find(0, 500, 500, 500).orElseThrow().mayBeSplit()).isTrue();
    assertThat(find(0, 61_000).orElseThrow().mayBeSplit()).isTrue();
  }

  @Test
  void findsNothingInSilence() throws InterruptedException {
    assertThat(find(2000)).isEmpty();
  }
}
