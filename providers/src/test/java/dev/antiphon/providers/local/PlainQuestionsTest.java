package dev.antiphon.providers.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.testing.LocalModels;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// What a new user first has the local voice ask the local recogniser.
class PlainQuestionsTest {

  @Test
  void theSameTextGivesTheSameAudio() throws Exception {
    assertThat(LocalModels.speak("What time is it?", 16_000))
        .isEqualTo(LocalModels.speak("What time is it?", 16_000));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "What time is it?",
        "What day is it today?",
        "Why is the sky blue?",
        "Hello there."
      })
  void isHeardWordForWord(String text) throws Exception {
    assertThat(LocalModels.hear(LocalModels.speak(text, 16_000), 16_000))
        .isEqualTo(LocalModels.words(text));
  }
}
