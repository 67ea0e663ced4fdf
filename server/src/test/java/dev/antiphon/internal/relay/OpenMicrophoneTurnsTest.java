package dev.antiphon.internal.relay;

import static dev.antiphon.internal.relay.DoubaoBench.PUSH_TO_TALK;
import static dev.antiphon.internal.relay.DoubaoBench.pushTurn;
import static dev.antiphon.internal.relay.DoubaoBench.speak;
import static dev.antiphon.internal.relay.DoubaoBench.tones;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.internal.relay.DoubaoBench.Kind;
import dev.antiphon.providers.testing.doubao.Tones;
import dev.antiphon.testing.RealtimeTestClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// A client that ends its own turns, and goes on sending between them.
class OpenMicrophoneTurnsTest {
  private static void assertAnswered(RealtimeTestClient client, int tone) {
    JsonNode response = client.awaitResponse();
    assertThat(response.path("status").asText()).as("%s", response).isEqualTo("completed");
    assertThat(tones(client, response)).containsExactly(tone);
  }

  @ParameterizedTest
  @EnumSource(names = {"DIALOGUE", "TRANSLATE"})
  void appendsCancelNothingAndOpenTheNextTurn(Kind kind) {
    try (var bench = new DoubaoBench(kind);
        var client = bench.connect()) {
      client.update(PUSH_TO_TALK);
      speak(client, 1, 200);
      client.send("input_audio_buffer.commit");
      speak(client, 2, 100);
      client.send("response.create");
      speak(client, 2, 100);
      assertAnswered(client, 1);

      pushTurn(client, Tones.SILENCE);
      assertAnswered(client, 2);
      assertThat(bench.doubao.violations()).isEmpty();
    }
  }

  @Test
  void aClearDropsWhatWasHeldAndARefusedCommitCutsNothing() {
    try (var bench = new DoubaoBench(Kind.DIALOGUE);
        var client = bench.connect()) {
      client.update(PUSH_TO_TALK);
      speak(client, 1, 200);
      client.send("input_audio_buffer.commit");
      speak(client, 9, 200);
      client.send("input_audio_buffer.clear");
      client.send("input_audio_buffer.commit");
      client.awaitError();
      client.send("response.create");
      assertAnswered(client, 1);

      pushTurn(client, 2);
      assertAnswered(client, 2);
    }
  }

  @Test
  void afterACancelTheNextAppendSendsWhatWasHeld() {
    try (var bench = new DoubaoBench(Kind.TRANSLATE);
        var client = bench.connect()) {
      bench.replyMillis = 60_000;
      client.update(PUSH_TO_TALK);
      pushTurn(client, 1);
      client.await("response.output_audio.delta");
      speak(client, 2, 400);
      client.send("response.cancel");
      assertThat(client.awaitResponse().at("/status_details/reason").asText())
          .isEqualTo("client_cancelled");
      for (int i = 0; i < 500 && bench.doubao.attempts(Kind.TRANSLATE.service) < 2; i++) {
        speak(client, Tones.SILENCE, 20);
        client.roundTrip();
      }

      bench.doubao.ast(1).awaitAudio(1_500);
      assertThat(bench.doubao.ast(1).utterances().getFirst().tone()).isEqualTo(2);
    }
  }

  @Test
  void textFromBeforeATurnDoesNotCutItOff() {
    try (var bench = new DoubaoBench(Kind.DIALOGUE);
        var client = bench.connect()) {
      client.update(PUSH_TO_TALK);
      client.type("tone 4");
      pushTurn(client, 1);
      assertAnswered(client, 1);
    }
  }
}
