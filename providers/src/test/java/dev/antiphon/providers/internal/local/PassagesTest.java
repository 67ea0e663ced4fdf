package dev.antiphon.providers.internal.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class PassagesTest {
  private static final int RATE = 16_000;

  @Test
  void cutsALongTurnInItsPausesAndLosesNothing() {
    short[] audio = new short[50 * RATE];
    Arrays.fill(audio, (short) 3_000);
    Arrays.fill(audio, 17 * RATE, 17 * RATE + RATE / 4, (short) 0);
    Arrays.fill(audio, 31 * RATE, 31 * RATE + RATE / 4, (short) 0);

    List<short[]> pieces = Passages.split(audio);

    assertThat(pieces.stream().map(piece -> Math.round((float) piece.length / RATE)))
        .containsExactly(17, 14, 19);
    assertThat(pieces.stream().mapToInt(piece -> piece.length).sum()).isEqualTo(audio.length);
    assertThat(pieces.get(1)).startsWith((short) 0).endsWith((short) 0);
  }

  @Test
  void leavesNoScrapOfATurnJustOverTheLimit() {
    short[] fading = new short[Passages.MAX_SAMPLES + 1];
    for (int i = 0; i < fading.length; i++) {
      fading[i] = (short) ((fading.length - i) / 10);
    }

    assertThat(Passages.split(fading)).hasSize(2).allMatch(piece -> piece.length >= 5 * RATE);
  }

  @Test
  void keepsAMarginAroundSpeechAndAPartialLastWindow() {
    float[] scores = new float[100];
    scores[20] = 0.9f;
    scores[99] = 0.9f;

    assertThat(Passages.withoutSilence(new short[99 * 512 + 10], scores))
        .hasSize((13 + 6) * 512 + 10);
  }
}
