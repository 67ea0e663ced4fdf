package dev.antiphon.internal.call.stages;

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
          return new byte[] {(byte) tier.ordinal(), 0};
        };
    try (var recordings = new PhraseRecordings(recorder, List.of(Tier.values()), Duration.ZERO)) {
      for (Tier expected : List.of(Tier.FALLBACK, Tier.PRIMARY)) {
        int first = -1;
        for (int tries = 0; tries < 3_000 && first != expected.ordinal(); tries++) {
          recordings.prepare(PHRASES, Voice.CONFIGURED);
          Thread.sleep(10);
          SpeechStream played = recordings.play(Phrase.Kind.APOLOGY.of(PHRASES), Voice.CONFIGURED);
          first = ((SpeechStream.Audio) played.next()).bytes()[0];
        }
        assertThat(first).isEqualTo(expected.ordinal());
        down.set(false);
      }
    }
  }
}
