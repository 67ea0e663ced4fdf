package dev.antiphon.providers.internal.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.testing.LocalModels;
import java.util.List;
import org.junit.jupiter.api.Test;

class LocalSynthesisTest {
  private static final Chunk ROUTE = Chunk.route("reply", Chunk.Role.MODEL, "", Chunk.ASSISTANT);

  @Test
  void sendsEachClauseByItself() throws Exception {
    List<Chunk.Audio> audio = audio(voice(), "Well, if you like, we can go.");

    assertThat(audio).hasSize(3).allMatch(part -> part.format().equals(AudioFormat.pcm(22_050)));
  }

  @Test
  void speaksAtTheSpeedAskedFor() throws Exception {
    String text = "This is how fast I talk.";

    int slow = audio(voice().withVoice("any", 0.5), text).getFirst().bytes().length;
    int fast = audio(voice().withVoice("any", 1.5), text).getFirst().bytes().length;

    assertThat((double) slow / fast).isBetween(1.7, 3.5);
    assertThatThrownBy(() -> voice().withVoice("", 0)).hasMessageContaining("0.25 to 1.5");
  }

  @Test
  void refusesAnotherScriptByName() {
    Synthesizer voice = voice();

    assertThatThrownBy(() -> audio(voice, "现在是下午3点。"))
        .isInstanceOf(StreamException.class)
        .hasMessageContaining("only English");
  }

  @Test
  void saysNothingForSymbolsAlone() throws Exception {
    assertThat(audio(voice(), "🙂 ...")).isEmpty();
  }

  private static Synthesizer voice() {
    return LocalModels.speech().synthesizer();
  }

  private static List<Chunk.Audio> audio(Synthesizer voice, String text) throws Exception {
    return LocalModels.run(voice, ROUTE.text(text)).stream()
        .map(chunk -> chunk.part() instanceof Chunk.Audio audio ? audio : null)
        .filter(audio -> audio != null && audio.bytes().length > 0)
        .toList();
  }
}
