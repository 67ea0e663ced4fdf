package dev.antiphon.internal.audio.in;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpeechGateTest {

  /// A window a character: `#` is speech, `~` is just under the threshold and `.` is silence.
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a click is not speech        | ..##..##..     | ''
          onset and stop are dated back | ..####....    | start 2 at 5, stop 6 at 9
          a breath is not a stop       | ###..###...    | start 0 at 3, stop 8 at 11
          a quiet syllable is no pause | ###~~~~~#...   | start 0 at 3, stop 9 at 12
          a hesitant onset counts whole | .~#~###      | start 1 at 7
          but not a long murmur before | ~~~~~~~###     | start 3 at 10
          nor a click before           | #.###          | start 2 at 5
          two utterances               | ###...###      | start 0 at 3, stop 3 at 6, start 6 at 9
          """)
  void findsSpeech(String story, String windows, String found) {
    var events = new ArrayList<String>();
    var gate =
        new SpeechGate(
            new SpeechGate.Listener() {
              @Override
              public void speechStarted(long sample, long knownAt) {
                events.add("start " + sample / 512 + " at " + knownAt / 512);
              }

              @Override
              public void speechStopped(long sample, long knownAt) {
                events.add("stop " + sample / 512 + " at " + knownAt / 512);
              }
            });
    for (int i = 0; i < windows.length(); i++) {
      float probability = windows.charAt(i) == '#' ? 0.9f : windows.charAt(i) == '~' ? 0.4f : 0;
      gate.step(probability, (i + 1) * 512L, new GateSettings(0.5, 300, 96));
    }
    assertThat(String.join(", ", events)).isEqualTo(found);
  }
}
