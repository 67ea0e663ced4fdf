package dev.antiphon.turn;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// A word or two over a reply, in twelve languages, through the coordinator and local classifiers.
class ShortRequestsTest {
  private static final int SPEECH_MILLIS = 600;

  @ParameterizedTest(name = "language named: {0}")
  @ValueSource(booleans = {true, false})
  void atMostOneInAHundredIsDiscarded(boolean named) throws Exception {
    int requests = 0;
    var lost = new ArrayList<String>();
    Path file = Path.of(getClass().getResource("short-requests.txt").toURI());
    for (String line : Files.readAllLines(file).stream().skip(1).toList()) {
      String[] fields = line.split("[:,] ", -1);
      for (String text : List.of(fields).subList(1, fields.length)) {
        requests++;
        if (!isCommitted(named ? fields[0] : "", text)) {
          lost.add(text);
        }
      }
    }
    assertThat(requests).isEqualTo(200);
    assertThat(lost).hasSizeLessThanOrEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Sim", "Vale"})
  void theLanguageThatWasNamedDecidesWhatIsABackchannel(String text) {
    assertThat(isCommitted("en", text)).isTrue();
    assertThat(isCommitted(text.equals("Sim") ? "pt" : "es", text)).isFalse();
  }

  private static boolean isCommitted(String language, String text) {
    var decided = new ArrayList<TurnDecision>();
    List<TurnEvent> events =
        List.of(
            new TurnEvent.LanguageChosen(language),
            new TurnEvent.ResponseStarted(1),
            new TurnEvent.PlaybackProgress(1, "We open at nine.", "We close at five."),
            new TurnEvent.SpeechStarted(0, 96),
            new TurnEvent.SpeechStopped(SPEECH_MILLIS * 16, 256),
            new TurnEvent.Transcript(text, true),
            new TurnEvent.ResponseYielded(1),
            new TurnEvent.FinalTranscript(1, text));
    try (TurnManager manager = TurnCoordinator.builder().build().open(new TurnContext() {})) {
      long now = 0;
      for (TurnEvent event : events) {
        manager.send(event, now, decided::add);
        now += event instanceof TurnEvent.SpeechStarted ? SPEECH_MILLIS + 160 : 50;
      }
    }
    return decided.stream().anyMatch(TurnDecision.Commit.class::isInstance);
  }
}
