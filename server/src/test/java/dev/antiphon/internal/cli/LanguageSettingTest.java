package dev.antiphon.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.internal.session.SynthesisSession;
import dev.antiphon.providers.internal.speech.SegmentSynthesizer;
import dev.antiphon.testing.ScriptedSpeech;
import dev.antiphon.testing.TestCalls;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class LanguageSettingTest {

  @Test
  void splitsTheRepliesOfAClientThatNamesNoLanguage() {
    var requests = new CopyOnWriteArrayList<String>();
    SynthesisSession voice =
        (segment, scope, out) -> {
          requests.add(segment);
          TestCalls.speaking(20).speak(segment, scope, out);
        };
    try (var server =
        ScriptedSpeech.server("VOICEAGENT_ASR_LANGUAGE", "de")
            .recognizer(ScriptedSpeech.hearing("Hallo."))
            .synthesizer(new SegmentSynthesizer(voice, 500))
            .agent(_ -> (_, reply) -> reply.say("Im 3. Stock. Bitte."))
            .start()) {
      Run.of("call", ScriptedSpeech.hello(), "--url", server.uri()).succeeded();
    }

    assertThat(requests).containsExactly("Im 3. Stock.", "Bitte.");
  }
}
