package dev.antiphon.providers.internal.classify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.providers.testing.OpenAiVendor;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.TurnContext.Line;
import dev.antiphon.turn.TurnSnapshot.Floor;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// The `llm` classifier under each chat vendor's rules, with a strict template.
class ChatVendorsClassifyTest {

  @ParameterizedTest
  @EnumSource
  void isAnsweredAndNotRefusedTwice(OpenAiVendor vendor) throws Exception {
    var request =
        new EndOfTurnClassifier.Request(
            "for six",
            List.of(
                new Line(Floor.ASSISTANT, "Hello.", false), new Line(Floor.USER, "A table", false)),
            ClassifierFixture.TURN.state());
    try (var server = new OpenAiSimulator().as(vendor).requireKey("k");
        var classifiers = new RemoteClassifiers(1, "THE_LIMIT")) {
      server.onChat(
          (_, out) ->
              out.say("<think>Hm.</think>{\"status\":\"complete\",", "\"confidence\":0.9", "}"));
      var model = RemoteModel.llm(URI.create(server.baseUrl()), "k", "m", false, "{}");
      EndOfTurnClassifier classifier = classifiers.endOfTurn(model, ClassifierFixture.PATIENT);

      assertThat(classifier.classify(request).confidence()).isEqualTo(0.9);
      List<String> refusals = server.violations();
      classifier.classify(request);
      assertThat(server.violations()).isEqualTo(refusals);
    }
  }
}
