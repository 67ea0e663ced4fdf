package dev.antiphon.internal.call.stages.service;

import static dev.antiphon.internal.call.stages.service.DoubaoServer.PUSH_TO_TALK;
import static dev.antiphon.internal.call.stages.service.DoubaoServer.pushTurn;
import static dev.antiphon.internal.call.stages.service.DoubaoServer.speak;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.internal.call.stages.service.DoubaoServer.Kind;
import dev.antiphon.providers.testing.doubao.Answer;
import dev.antiphon.providers.testing.doubao.AstSession;
import dev.antiphon.providers.testing.doubao.DuplexSession;
import dev.antiphon.providers.testing.doubao.Service;
import dev.antiphon.providers.testing.doubao.Tones;
import dev.antiphon.testing.RealtimeTestClient;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/// Moments at which a relay could leave the client, or the service, waiting for nothing.
class UnansweredTurnsTest {
  private static final String COMMITTED = "input_audio_buffer.committed";
  private static final String CALLED = "response.function_call_arguments.done";
  private static final String RESULTS = "conversation.item.create";
  private static final Answer.Call LOOK = new Answer.Call("look", "{}");

  /// A Duplex session that has heard a question, and has not begun to answer.
  private static DuplexSession asked(DoubaoServer server, RealtimeTestClient client) {
    server.doubao.manual(Service.DUPLEX);
    speak(client, Tones.SILENCE, 20);
    DuplexSession session = server.doubao.duplex(0);
    session.awaitAudio(20);
    session.transcriptionStarted(1).transcriptionCompleted(1, "Well?");
    client.await(COMMITTED);
    return session;
  }

  private static void answer(DuplexSession session) {
    session.textDelta(1, "Yes.").textDone(1, "Yes.").audioStarted(1).audio(1, 100);
    session.audioDone(1).responseDone();
  }

  private static void assertAnswered(RealtimeTestClient client) {
    assertThat(client.awaitResponse().at("/output/0/content/0/transcript").asText())
        .isEqualTo("Yes.");
  }

  @Test
  void aChangeOfInstructionsWaitsForAReplyThatHasNotBegun() {
    try (var server = new DoubaoServer(Kind.DUPLEX);
        var client = server.connect()) {
      DuplexSession session = asked(server, client);
      client.update("'instructions':'Now be a crow.'");
      speak(client, Tones.SILENCE, 20);
      client.roundTrip();
      answer(session);
      assertAnswered(client);
    }
  }

  @Test
  void aRequestThatFollowsTheSpeechGetsItsReply() {
    try (var server = new DoubaoServer(Kind.DUPLEX);
        var client = server.connect()) {
      DuplexSession session = asked(server, client);
      client.send("response.create");
      client.await("response.created");
      answer(session);
      assertAnswered(client);
    }
  }

  @Test
  void speechWithNoTranslationGetsAnEmptyResponse() {
    try (var server = new DoubaoServer(Kind.TRANSLATE);
        var client = server.connect()) {
      server.doubao.manual(Service.AST);
      client.update(PUSH_TO_TALK);
      pushTurn(client, 1);
      AstSession session = server.doubao.ast(0);
      session.awaitEvent("FinishSession");
      session.source("Hm.", 0, 200).finish();

      JsonNode response = client.awaitResponse();
      assertThat(response.path("status").asText()).isEqualTo("completed");
      assertThat(response.path("output")).isEmpty();
    }
  }

  @Test
  void aFunctionCallThatABargeInKeptFromTheClientIsNotWaitedFor() throws InterruptedException {
    try (var server = new DoubaoServer(Kind.DUPLEX);
        var client = server.connect()) {
      DuplexSession session = speakingPreamble(server, client);
      session.functionCalls(List.of("c1", "c2"), List.of(LOOK, LOOK));
      giveResult(client, client.await(CALLED));
      client.roundTrip();
      // The second call waits for the end of the preamble, unless the barge-in overtakes it.
      session.transcriptionStarted(2).hypothesis(2, "wait");
      Thread lateCall = Thread.startVirtualThread(() -> giveResultIfCalled(client));

      try {
        assertThat(session.awaitEvent(RESULTS).body().path("items")).hasSize(2);
      } finally {
        lateCall.interrupt();
        lateCall.join();
      }
    }
  }

  @Test
  void aFunctionCallAtTheEndOfATruncatedReplyIsNotWaitedFor() {
    try (var server = new DoubaoServer(Kind.DUPLEX);
        var client = server.connect()) {
      DuplexSession session = speakingPreamble(server, client);
      String item = client.await("response.output_audio.delta").path("item_id").asText();
      client.send(
          "conversation.item.truncate",
          "'item_id':'%s','content_index':0,'audio_end_ms':0".formatted(item));
      session.awaitEvent("response.cancel");
      session.functionCalls(List.of("c1"), List.of(LOOK));
      session.transcriptionStarted(2).transcriptionCompleted(2, "again");

      client.await("input_audio_buffer.speech_started");
      assertThat(client.types()).doesNotContain(CALLED);
    }
  }

  private static DuplexSession speakingPreamble(DoubaoServer server, RealtimeTestClient client) {
    client.update("'tools':[{'type':'function','name':'look','parameters':{'type':'object'}}]");
    DuplexSession session = asked(server, client);
    session.textDelta(1, "One moment.").audioStarted(1).audio(1, 60_000);
    return session;
  }

  private static void giveResult(RealtimeTestClient client, JsonNode call) {
    client.send(
        RESULTS,
        "'item':{'type':'function_call_output','call_id':'%s','output':'seen'}"
            .formatted(call.path("call_id").asText()));
  }

  private static void giveResultIfCalled(RealtimeTestClient client) {
    try {
      if (client.awaitAny(_ -> client.events(CALLED).size() == 2, Duration.ofMinutes(1))) {
        giveResult(client, client.events(CALLED).getLast());
      }
    } catch (InterruptedException _) {
      // The service has its results.
    }
  }
}
