package dev.antiphon.turns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.internal.speech.RecognitionEngine;
import java.util.ArrayList;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class ScriptTest {
  @Test
  void aLineThatIsLearnedAgainInMidWordRepeatsNoWord() throws Exception {
    short[] samples = Sound.burst(600, 1).samples;
    short[] pcm = Sound.resample(samples, Sound.RATE, RecognitionEngine.RATE);
    int inTheFirstWord = pcm.length * 5 / 12;
    var script = new Script();
    var heard = new ArrayList<Script.Word>();

    script.learn(new Sound("coffee please", samples));
    script.hear(Arrays.copyOf(pcm, inTheFirstWord), heard);
    script.learn(new Sound("coffee please", samples));
    script.hear(Arrays.copyOfRange(pcm, inTheFirstWord, pcm.length), heard);

    assertThat(heard).extracting(Script.Word::text).containsExactly("coffee", "please");
  }
}
