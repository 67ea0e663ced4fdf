package dev.antiphon.internal.call.stages.service;

import static dev.antiphon.internal.call.stages.service.DoubaoServer.PUSH_TO_TALK;
import static dev.antiphon.internal.call.stages.service.DoubaoServer.pushTurn;
import static dev.antiphon.internal.call.stages.service.DoubaoServer.speak;
import static dev.antiphon.internal.call.stages.service.DoubaoServer.tones;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.internal.call.stages.service.DoubaoServer.Kind;
import dev.antiphon.providers.testing.doubao.Tones;
import dev.antiphon.testing.RealtimeTestClient;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// A client that ends its own turns, and goes on sending between them.
@Execution(ExecutionMode.CONCURRENT)
class OpenMicrophoneTurnsTest {
  private static void assertAnswered(RealtimeTestClient client, int tone) {
    JsonNode response = client.awaitResponse();
    assertThat(response.path("status").asText()).as("%s", response).isEqualTo("completed");
    assertThat(tones(client, response)).containsExactly(tone);
  }

  @ParameterizedTest
  @EnumSource(names = {"DIALOGUE", "TRANSLATE"})
  void appendsCancelNothingAndOpenTheNextTurn(Kind kind) {
    try (var server = new DoubaoServer(kind);
        var client = server.connect()) {
      client.update(PUSH_TO_TALK);
      speak(client, 1, 200);
      client.send("input_audio_buffer.commit");
      speak(client, 2, 100);
      client.send("response.create");
      speak(client, 2, 100);
      assertAnswered(client, 1);

      pushTurn(client, Tones.SILENCE);
      assertAnswered(client, 2);
      assertThat(server.doubao.violations()).isEmpty();
    }
  }

  @Test
  void aClearDropsWhatWasHeldAndARefusedCommitCutsNothing() {
    try (var server = new DoubaoServer(Kind.DIALOGUE);
        var client = server.connect()) {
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
    try (var server = new DoubaoServer(Kind.TRANSLATE);
        var client = server.connect()) {
      server.replyMillis = 60_000;
      client.update(PUSH_TO_TALK);
      pushTurn(client, 1);
      client.await("response.output_audio.delta");
      speak(client, 2, 400);
      client.send("response.cancel");
      assertThat(client.awaitResponse().at("/status_details/reason").asText())
          .isEqualTo("client_cancelled");
      for (int i = 0; i < 500 && server.doubao.attempts(Kind.TRANSLATE.service) < 2; i++) {
        speak(client, Tones.SILENCE, 20);
        client.roundTrip();
      }

      server.doubao.ast(1).awaitAudio(1_500);
      assertThat(server.doubao.ast(1).utterances().getFirst().tone()).isEqualTo(2);
    }
  }

  @Test
  void textFromBeforeATurnDoesNotCutItOff() {
    try (var server = new DoubaoServer(Kind.DIALOGUE);
        var client = server.connect()) {
      client.update(PUSH_TO_TALK);
      client.type("tone 4");
      pushTurn(client, 1);
      assertAnswered(client, 1);
    }
  }
}
