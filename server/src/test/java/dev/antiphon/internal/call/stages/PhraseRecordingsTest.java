package dev.antiphon.internal.call.stages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Phrases;
import dev.antiphon.internal.call.Phrase;
import dev.antiphon.internal.call.Tier;
import dev.antiphon.internal.call.Voice;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.session.SpeechStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class PhraseRecordingsTest {
  private static final Phrases PHRASES = new Phrases("Wait.", "Sorry.", "Bye.");

  @Test
  void aRecordingInTheFallbacksVoiceGivesWayOnceThePrimaryIsBack() throws Exception {
    var down = new AtomicBoolean(true);
    PhraseRecordings.Recorder recorder =
        (_, _, tier) -> {
          if (tier == Tier.PRIMARY && down.get()) {
            throw new StreamException("Down");
          }
          return tier.name().getBytes(UTF_8);
        };
    try (var recordings = new PhraseRecordings(recorder, List.of(Tier.values()), Duration.ZERO)) {
      for (Tier expected : List.of(Tier.FALLBACK, Tier.PRIMARY)) {
        String heard = "";
        for (int tries = 0; tries < 3_000 && !heard.equals(expected.name()); tries++) {
          recordings.prepare(PHRASES, Voice.CONFIGURED);
          Thread.sleep(10);
          SpeechStream played = recordings.play(Phrase.Kind.APOLOGY.of(PHRASES), Voice.CONFIGURED);
          heard = new String(((SpeechStream.Audio) played.next()).bytes(), UTF_8);
        }
        assertThat(heard).isEqualTo(expected.name());
        down.set(false);
      }
    }
  }
}
