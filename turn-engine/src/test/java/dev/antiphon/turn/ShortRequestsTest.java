package dev.antiphon.turn;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          We open at nine.              | Jo      | true
          We open at nine.              | Prima   | true
          We open at nine.              | Ecco    | true
          We open at nine.              | Para    | true
          We open at nine.              | Ja      | true
          We open at nine.              | Nein    | true
          We open at nine.              | I see   | false
          We open at nine.              | はい    | false
          我们九点开门。                | Prima   | true
          Abrimos a las nueve.          | Claro   | false
          Abrimos a las nueve.          | Mm-hmm  | false
          Abrimos a las nueve.          | Prima   | true
          No hay problema.              | Claro   | false
          Perfecto, reservé mesa.       | Claro   | false
          Wir öffnen um neun Uhr.       | Prima   | false
          Wir öffnen um neun Uhr.       | Nein    | true
          Okay.                         | Claro   | false
          Okay.                         | Nein    | true
          """)
  void withNoneNamedTheReplyShowsTheLanguage(String reply, String text, boolean committed) {
    assertThat(isCommitted("", reply, "", text)).as("after it").isEqualTo(committed);
    assertThat(isCommitted("", "", reply, text)).as("during it").isEqualTo(committed);
  }

  @Test
  void theCallersLastWordsShowTheLanguageWhenTheReplyDoesNot() {
    var events =
        new ArrayList<TurnEvent>(
            List.of(
                new TurnEvent.SpeechStarted(0, 96),
                new TurnEvent.SpeechStopped(32_000, 256),
                new TurnEvent.Transcript("When do you open?", true),
                new TurnEvent.Tick(),
                new TurnEvent.FinalTranscript(1, "When do you open?")));
    events.addAll(overReply(2, "", "Nine.", "Prima"));

    assertThat(decide(events)).filteredOn(TurnDecision.Commit.class::isInstance).hasSize(2);
  }

  @Test
  void aStopInAnotherScriptStopsAnEnglishReply() {
    assertThat(decide(overReply(1, "", "We open at nine.", "やめて")))
        .anyMatch(TurnDecision.Yield.class::isInstance);
  }

  private static boolean isCommitted(String language, String text) {
    return isCommitted(language, "We open at nine.", "We close at five.", text);
  }

  private static boolean isCommitted(String language, String heard, String playing, String text) {
    var events = new ArrayList<>(overReply(1, heard, playing, text));
    events.addFirst(new TurnEvent.LanguageChosen(language));
    return decide(events).stream().anyMatch(TurnDecision.Commit.class::isInstance);
  }

  private static List<TurnEvent> overReply(long input, String heard, String playing, String text) {
    long start = (input - 1) * 64_000;
    return List.of(
        new TurnEvent.ResponseStarted(1),
        new TurnEvent.PlaybackProgress(1, heard, playing),
        new TurnEvent.SpeechStarted(start, 96),
        new TurnEvent.SpeechStopped(start + SPEECH_MILLIS * 16, 256),
        new TurnEvent.Transcript(text, true),
        new TurnEvent.ResponseYielded(1),
        new TurnEvent.FinalTranscript(input, text));
  }

  private static List<TurnDecision> decide(List<TurnEvent> events) {
    var decided = new ArrayList<TurnDecision>();
    try (TurnManager manager = TurnCoordinator.builder().build().open(new TurnContext() {})) {
      long now = 0;
      for (TurnEvent event : events) {
        now += event instanceof TurnEvent.Tick ? 2_000 : 0;
        manager.send(event, now, decided::add);
        now += event instanceof TurnEvent.SpeechStarted ? SPEECH_MILLIS + 160 : 50;
      }
    }
    return decided;
  }
}
