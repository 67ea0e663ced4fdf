package dev.antiphon.internal.assembly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.antiphon.internal.settings.SettingSources;
import dev.antiphon.internal.settings.SettingsException;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.InputState;
import dev.antiphon.turn.InputState.Boundary;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.TurnContext;
import dev.antiphon.turn.TurnSnapshot;
import dev.antiphon.turn.TurnSnapshot.State;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Asks each real service whose settings are in the environment. These are the only tests that
/// leave the machine.
class RealClassifiersTest {
  private static final List<TurnContext.Line> HISTORY =
      List.of(
          new TurnContext.Line(TurnSnapshot.Floor.USER, "Hello.", false),
          new TurnContext.Line(TurnSnapshot.Floor.ASSISTANT, "How can I help?", false));

  @ParameterizedTest
  @ValueSource(strings = {"qwen-turbo", "bailian", "jev", "llm"})
  void labelsPlainCases(String provider) throws Exception {
    try (var classifiers = providersOrSkip(provider)) {
      EndOfTurnClassifier ending = classifiers.endOfTurn().create();
      assertThat(status(ending, "What is the weather in Paris today")).isEqualTo(Status.COMPLETE);
      assertThat(status(ending, "I would like to book a flight to")).isEqualTo(Status.INCOMPLETE);
      assertThat(status(ending, "明天上海会下雨吗")).isEqualTo(Status.COMPLETE);

      InterruptionClassifier overlap = classifiers.interruption().create();
      assertThat(label(overlap, "No, I said Friday, not Monday")).isEqualTo(Label.CORRECTION);
      assertThat(label(overlap, "Uh-huh, go on")).isEqualTo(Label.BACKCHANNEL);
      assertThat(label(overlap, "别说了")).isEqualTo(Label.STOP);
    }
  }

  private static Providers providersOrSkip(String provider) {
    var given =
        Map.of(
            "EOT_PROVIDER",
            provider,
            "INTERRUPTION_PROVIDER",
            provider,
            "SEMANTIC_DECISION_TIMEOUT_MS",
            "30000",
            "SEMANTIC_INTERRUPTION_TIMEOUT_MS",
            "30000");
    var sources = new SettingSources(given, System.getenv(), null);
    var providers = new Providers(sources, Vendors.all(), CustomParts.NONE, _ -> {});
    try {
      var _ = providers.endOfTurn();
    } catch (SettingsException e) {
      if (!e.getMessage().contains("must be set")) {
        throw e;
      }
      System.err.println("SKIPPED: " + e.getMessage());
      abort(e.getMessage());
    }
    return providers;
  }

  private static Status status(EndOfTurnClassifier classifier, String words) throws Exception {
    var state = InputState.ofText(Boundary.SENTENCE_END, State.LISTEN);
    return classifier.classify(new EndOfTurnClassifier.Request(words, HISTORY, state)).status();
  }

  private static Label label(InterruptionClassifier classifier, String words) throws Exception {
    var state = InputState.ofText(Boundary.SENTENCE_END, State.DUAL);
    String heard = "Your flight leaves on Monday.";
    return classifier
        .classify(new InterruptionClassifier.Request(words, heard, HISTORY, state))
        .label();
  }
}
