package dev.antiphon.providers.internal.local.english;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.internal.local.WordErrors;
import dev.antiphon.providers.testing.LocalModels;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/// Speaks sentences and has the recogniser read them back. `-Dreadback=24` measures a rate.
class ReadBackTest {

  @Test
  void theRecogniserUnderstandsTheVoice() throws Exception {
    List<String> sentences;
    try (InputStream file = ReadBackTest.class.getResourceAsStream("read-back.txt")) {
      sentences = new String(file.readAllBytes(), UTF_8).lines().toList();
    }
    int count = Integer.getInteger("readback", 6);
    int words = 0;
    int errors = 0;
    var transcripts = new ArrayList<String>();
    for (int i = 0; i < count; i++) {
      String sentence = sentences.get(i % sentences.size());
      transcripts.add(LocalModels.transcribe(LocalModels.speak(sentence, 16_000), 16_000));
      words += spelled(sentence).split(" ", -1).length;
      errors += WordErrors.between(spelled(sentence), spelled(transcripts.getLast()));
    }
    System.out.printf("Read back with %d errors in %d words%n", errors, words);

    // Far above the usual rate, because processors round differently.
    assertThat(errors).as("%s", transcripts).isLessThan(words / 5);
  }

  private static String spelled(String text) {
    return LocalModels.words(TextNormalizer.of(text));
  }
}
