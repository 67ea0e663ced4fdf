package dev.antiphon.providers.internal.local;

import static dev.antiphon.providers.testing.LocalModels.hear;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.testing.LocalModels;
import java.nio.ShortBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocalRecognitionTest {
  private static final int RATE = 16_000;
  private static final String LONG_SENTENCE =
      "and mr john dashwood had then leisure to consider how much there might be prudently in his"
          + " power to do for them";

  @ParameterizedTest
  @CsvSource({
    "austen-0870.wav, " + LONG_SENTENCE,
    "austen-0880.wav, he was not an ill disposed young man",
    "austen-0930.wav, he might even have been made amiable himself",
    "cards-001.wav, ten of clubs",
    "cards-003.wav, seven of clubs"
  })
  void hearsRealSpeechWithOrWithoutSilenceAroundIt(String clip, String said) throws Exception {
    short[] speech = Clips.read(clip);

    for (short[] audio : List.of(speech, join(silence(2), speech, silence(2)))) {
      String heard = hear(audio, RATE);
      assertThat(WordErrors.between(said, heard)).as(heard).isLessThanOrEqualTo(1);
    }
  }

  @Test
  void hearsShortWordsWithSilenceAroundThem() throws Exception {
    var words = List.of("yes", "no", "stop", "wait", "hello", "thanks", "sorry", "hold on");
    var heard = new ArrayList<String>();
    for (String word : words) {
      heard.add(hear(join(silence(1), LocalModels.speak(word + ".", RATE), silence(1)), RATE));
    }

    // Processors round differently, so a few may be misheard.
    assertThat(heard).doesNotContain("");
    assertThat(heard).filteredOn(words::contains).as("%s", heard).hasSizeGreaterThanOrEqualTo(5);
  }

  @Test
  void writesAHumAsAHum() throws Exception {
    for (short[] hum : List.of(LocalModels.speak("Mm-hmm.", RATE), hum(110), hum(150), hum(210))) {
      assertThat(hear(join(silence(1), hum, silence(1)), RATE)).isEqualTo("mm hmm");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Refund", "Billing", "Menu", "Money", "Human", "Roaming", "Help", "Stock"})
  void takesNoShortRequestForAHumOrAStop(String word) throws Exception {
    short[] audio = join(silence(1), LocalModels.speak(word + ".", RATE), silence(1));

    assertThat(hear(audio, RATE)).isNotIn("", "mm hmm", "stop");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Me.", "My mom.", "My mum.", "And mom.", "With him.", "Well, help!"})
  void takesNoAnswerThatSoundsLikeAHumForOne(String answer) throws Exception {
    short[] audio = join(silence(1), LocalModels.speak(answer, RATE), silence(1));

    assertThat(hear(audio, RATE)).isNotIn("", "mm hmm");
  }

  /// Two notes through closed lips: the harmonics of a voice, fading above 280 Hz.
  private static short[] hum(int hertz) {
    short[] samples = new short[RATE * 6 / 10];
    double phase = 0;
    for (int i = 0; i < samples.length; i++) {
      double time = (double) i / RATE;
      boolean first = time < 0.3;
      phase += 2 * Math.PI * hertz * (first ? 1 - 0.2 * time : 0.92 + 0.6 * time) / RATE;
      double swell = Math.sin(Math.PI * (first ? time / 0.24 : (time - 0.3) / 0.3));
      double wave = 0;
      for (int harmonic = 1; harmonic < 20; harmonic++) {
        wave += Math.sin(harmonic * phase) / (1 + Math.pow(harmonic * hertz / 280.0, 3));
      }
      samples[i] = (short) (5_000 * Math.sqrt(Math.max(0, swell)) * wave);
    }
    return samples;
  }

  @Test
  void hearsBothSidesOfALongPause() throws Exception {
    short[] audio = join(Clips.read("cards-001.wav"), silence(8), Clips.read("austen-0880.wav"));

    assertThat(hear(audio, RATE)).startsWith("ten of").endsWith("young man");
  }

  @Test
  void hearsATurnOfNearlyAMinute() throws Exception {
    short[] round = join(Clips.read("austen-0870.wav"), Clips.read("austen-0880.wav"));
    String said = (LONG_SENTENCE + " he was not an ill disposed young man ").repeat(5).strip();

    String heard = hear(join(round, round, round, round, round), RATE);

    assertThat(WordErrors.between(said, heard)).as(heard).isLessThan(10);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 511, 800})
  void survivesAScrapOfSpeech(int samples) throws Exception {
    short[] scrap = Arrays.copyOfRange(Clips.read("austen-0880.wav"), RATE, RATE + samples);

    assertThat(hear(scrap, RATE)).hasSizeLessThan(20);
  }

  @Test
  void hearsNothingInSilenceOrNoise() throws Exception {
    var random = new Random(3);
    short[] noise = new short[2 * RATE];
    for (int i = 0; i < noise.length; i++) {
      noise[i] = (short) (random.nextGaussian() * 2_000);
    }

    assertThat(hear(silence(3), RATE)).isEmpty();
    assertThat(hear(noise, RATE)).isEmpty();
  }

  private static short[] silence(int seconds) {
    return new short[seconds * RATE];
  }

  private static short[] join(short[]... parts) {
    var all = ShortBuffer.allocate(Arrays.stream(parts).mapToInt(part -> part.length).sum());
    Arrays.stream(parts).forEach(all::put);
    return all.array();
  }
}
