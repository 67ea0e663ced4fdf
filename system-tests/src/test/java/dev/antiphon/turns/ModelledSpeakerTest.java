package dev.antiphon.turns;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelledSpeakerTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          plays all it has     | 0 100, 50 100                            | 0  | 200 | 0
          runs dry             | 0 20, 50 100                             | 0  | 150 | 1
          waits to start       | 0 20, 50 100                             | 60 | 170 | 0
          stops for speech     | 0 200, 80 speech_started, 90 100         | 0  | 80  | 0
          is silent in a pause | 0 200, 50 paused, 300 cleared            | 0  | 50  | 0
          plays on after one   | 0 200, 50 paused, 300 resumed, 310 cleared | 0  | 310 | 0
          """)
  void plays(String story, String messages, int startUpMillis, long lastMillis, int underruns) {
    var speaker =
        new ModelledSpeaker(
            Stream.of(messages.split(", ")).map(ModelledSpeakerTest::arrival).toList(),
            startUpMillis);

    assertThat(speaker.lastSampleNanos()).isEqualTo(lastMillis * 1_000_000);
    assertThat(speaker.underruns()).isEqualTo(underruns);
  }

  /// A time, and either a length of audio or an event.
  private static Arrival arrival(String message) {
    String[] parts = message.split(" ", -1);
    long nanos = Long.parseLong(parts[0]) * 1_000_000;
    return switch (parts[1]) {
      case "speech_started" -> new Arrival(nanos, "input_audio_buffer.speech_started", 0);
      case "paused", "resumed", "cleared" -> new Arrival(nanos, "antiphon.playback." + parts[1], 0);
      default -> new Arrival(nanos, Arrival.AUDIO, Long.parseLong(parts[1]) * 1_000_000);
    };
  }
}
