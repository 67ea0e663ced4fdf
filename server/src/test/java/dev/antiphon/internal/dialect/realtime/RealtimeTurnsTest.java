package dev.antiphon.internal.dialect.realtime;

import static dev.antiphon.internal.dialect.realtime.LiveServer.BYTES_PER_MILLI;
import static dev.antiphon.internal.dialect.realtime.LiveServer.RATE;
import static dev.antiphon.internal.dialect.realtime.LiveServer.turn;
import static dev.antiphon.internal.dialect.realtime.LiveServer.words;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.agent.Message;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.TestCalls;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RealtimeTurnsTest {
  private static final String PUSH_TO_TALK = "'audio':{'input':{'turn_detection':null}}";
  private static final String TRANSCRIBED = "conversation.item.input_audio_transcription.completed";

  @AutoClose private final LiveServer server = new LiveServer();

  @Test
  void aVoiceTurnHasTheProtocolsEventsInOrder() {
    try (var client = server.connect()) {
      client.append(turn(RATE), 960);
      assertThat(client.typesThrough("response.done"))
          .containsExactly(
              "input_audio_buffer.speech_started",
              "input_audio_buffer.speech_stopped",
              "input_audio_buffer.committed",
              "conversation.item.added",
              "conversation.item.done",
              "response.created",
              "response.output_item.added",
              "conversation.item.added",
              "response.content_part.added",
              "response.output_audio_transcript.delta",
              "response.output_audio.delta",
              "response.output_audio.done",
              "response.output_audio_transcript.done",
              "response.content_part.done",
              "conversation.item.done",
              "response.output_item.done",
              "response.done");
      assertThat(words(client.events().getLast().get("response"))).isEqualTo("You said: hello");
      assertThat(client.audio(client.conversation().getLast()))
          .isEqualTo(TestCalls.tone(300, RATE));
    }
  }

  @Test
  void aTextTurnIsAnsweredInText() {
    try (var client = server.connect()) {
      client.update("'output_modalities':['text']");
      client.type("你好 \"there\"");
      client.send("response.create", "'response':{'metadata':{'client_event_id':'e1'}}");
      assertThat(client.typesThrough("response.done"))
          .containsExactly(
              "response.created",
              "response.output_item.added",
              "conversation.item.added",
              "response.content_part.added",
              "response.output_text.delta",
              "response.output_text.done",
              "response.content_part.done",
              "conversation.item.done",
              "response.output_item.done",
              "response.done");
      JsonNode response = client.events().getLast().get("response");
      assertThat(words(response)).isEqualTo("You said: 你好 \"there\"");
      assertThat(response.at("/metadata/client_event_id").asText()).isEqualTo("e1");
    }
  }

  @Test
  void inPushToTalkTheClientCommitsAndAsks() {
    try (var client = server.connect()) {
      client.update(PUSH_TO_TALK);
      client.append(turn(RATE));
      client.send("input_audio_buffer.commit");
      assertThat(client.typesThrough("conversation.item.done"))
          .containsExactly(
              "input_audio_buffer.committed", "conversation.item.added", "conversation.item.done");
      client.roundTrip();
      assertThat(client.types()).doesNotContain("response.created");

      client.send("response.create");
      assertThat(words(client.awaitResponse())).isEqualTo("You said: hello");
    }
  }

  @Test
  void clearedAudioCannotBeCommitted() {
    try (var client = server.connect()) {
      client.update(PUSH_TO_TALK);
      client.append(turn(RATE));
      client.send("input_audio_buffer.clear");
      client.send("input_audio_buffer.commit", "'event_id':'e1'");
      client.await("input_audio_buffer.cleared");
      JsonNode error = client.awaitError();
      assertThat(error.get("code").asText()).isEqualTo("input_audio_buffer_commit_empty");
      assertThat(error.get("event_id").asText()).isEqualTo("e1");
    }
  }

  @Test
  void oneAppendOfThirtySecondsIsHeardWhole() {
    try (var client = server.connect()) {
      client.update("'type':'transcription'");
      byte[] speech = TestCalls.tone(30_000, RATE);
      client.append(Arrays.copyOf(speech, speech.length + 2_000 * BYTES_PER_MILLI));

      JsonNode transcribed = client.await(TRANSCRIBED);
      assertThat(transcribed.get("transcript").asText()).isEqualTo("hello");
      assertThat(transcribed.at("/usage/seconds").asDouble()).isBetween(30.0, 32.0);
      client.roundTrip();
      assertThat(client.types()).doesNotContain("response.created");
    }
  }

  @Test
  void aFullInputBufferIsNamedAndCanBeCleared() {
    try (var client = server.connect()) {
      client.update("'audio':{'input':{'format':{'type':'audio/pcmu'},'turn_detection':null}}");
      client.append(new byte[8_000 * 370]);
      assertThat(client.awaitError().get("code").asText()).isEqualTo("input_audio_buffer_full");
      client.send("input_audio_buffer.clear");
      client.append(new byte[8_000]);
      client.send("input_audio_buffer.commit");
      client.await("input_audio_buffer.committed");
    }
  }

  @Test
  void telephoneAudioGoesBothWays() {
    try (var client = server.connect()) {
      client.update(
          "'audio':{'input':{'format':{'type':'audio/pcmu'},'turn_detection':null},"
              + "'output':{'format':{'type':'audio/pcma'}}}");
      client.append(new byte[4_001], 161);
      client.send("input_audio_buffer.commit");
      client.send("response.create");
      String reply = client.awaitResponse().at("/output/0/id").asText();
      assertThat(client.audio(reply).length).isBetween(300 * 8, 320 * 8);
    }
  }

  @Test
  void speechInterruptsAReply() {
    try (var client = server.connect()) {
      String story = startLongReply(client);
      client.append(turn(RATE));

      client.await("input_audio_buffer.speech_started");
      assertThat(client.typesThrough("response.done"))
          .doesNotContain("response.output_audio.delta");
      JsonNode cut = client.events("response.done").getFirst().get("response");
      assertThat(cut.at("/status_details/reason").asText()).isEqualTo("turn_detected");
      assertThat(cut.at("/output/0/status").asText()).isEqualTo("incomplete");

      truncate(client, story, 0);
      assertThat(client.await("conversation.item.truncated").get("audio_end_ms").asInt()).isZero();
      assertThat(transcriptOf(client, story)).isEmpty();
    }
  }

  @Test
  void truncatingKeepsTheSentencesThatWereHeard() {
    server.stages.agent((_, reply) -> reply.say("This is one. This is two. This is three."));
    try (var client = server.connect()) {
      client.send("response.create");
      String reply = client.awaitResponse().at("/output/0/id").asText();
      truncate(client, reply, 400);
      client.await("conversation.item.truncated");
      assertThat(transcriptOf(client, reply)).isEqualTo("This is one.");
    }
  }

  @Test
  void aTruncatePastTheEndIsClamped() {
    try (var client = server.connect()) {
      client.type("hi");
      client.send("response.create");
      truncate(client, client.awaitResponse().at("/output/0/id").asText(), 99_000);
      assertThat(client.await("conversation.item.truncated").get("audio_end_ms").asInt())
          .isBetween(1, 300);
    }
  }

  @Test
  void cancellingEndsAReplyOnce() {
    try (var client = server.connect()) {
      startLongReply(client);
      client.send("response.cancel");
      client.send("response.cancel");
      assertThat(client.awaitResponse().at("/status_details/reason").asText())
          .isEqualTo("client_cancelled");
      JsonNode error = client.awaitError();
      assertThat(error.get("code").asText()).isEqualTo("response_cancel_not_active");
      assertThat(error.get("message").asText()).startsWith("Cancellation failed");
    }
  }

  @Test
  void aSecondResponseIsRefusedWhileOneIsGenerated() {
    server.stages.agent((_, _) -> new CountDownLatch(1).await());
    try (var client = server.connect()) {
      client.send("response.create");
      client.send("response.create");
      assertThat(client.awaitError().get("code").asText())
          .isEqualTo("conversation_already_has_active_response");
    }
  }

  @Test
  void aFunctionCallOvertakesItsPreambleAndItsAnswerFollows() {
    server.stages.synthesizer = TestCalls.speaking(1_000);
    server.stages.agent(
        (prompt, reply) -> {
          if (prompt.messages().getLast() instanceof Message.ToolResult result) {
            reply.say("It is " + result.output() + ".");
          } else {
            reply.say("Let me see.");
            reply.callTool(new Message.ToolCall("c1", prompt.tools().getFirst().name(), "{}"));
          }
        });
    try (var client = server.connect()) {
      client.update("'tools':[{'type':'function','name':'weather'}]");
      client.type("Weather?");
      client.send("response.create");
      assertThat(client.typesThrough("response.function_call_arguments.done"))
          .doesNotContain("response.output_audio.done");
      client.send(
          "conversation.item.create",
          "'item':{'type':'function_call_output','call_id':'c1','output':'sunny'}");
      client.send("response.create");

      JsonNode first = client.awaitResponse();
      assertThat(first.at("/output/1/name").asText()).isEqualTo("weather");
      assertThat(client.audio(first.at("/output/0/id").asText())).hasSize(1_000 * BYTES_PER_MILLI);
      assertThat(words(client.awaitResponse())).isEqualTo("It is sunny.");
    }
  }

  @Test
  void anOutOfBandResponseRunsBesideAReplyAndLeavesNoItem() {
    try (var client = server.connect()) {
      startLongReply(client);
      List<String> before = client.conversation();
      client.send(
          "response.create",
          """
          'response':{'conversation':'none','output_modalities':['text'],'input':[
           {'type':'message','role':'user','content':[{'type':'input_text','text':'aside'}]}]}
          """);
      JsonNode aside = client.awaitResponse();
      assertThat(words(aside)).isEqualTo("You said: aside");
      assertThat(aside.get("conversation_id").isNull()).isTrue();
      assertThat(client.conversation()).isEqualTo(before);
    }
  }

  @Test
  void anAgentsFailureFailsItsResponse() {
    server.stages.agent(
        (_, _) -> {
          throw new IllegalStateException("a planned failure");
        });
    try (var client = server.connect()) {
      client.send("response.create");
      assertThat(client.awaitResponse().at("/status_details/error/code").asText())
          .isEqualTo("agent_failed");
    }
  }

  @Test
  void anAgentHangsUpAfterItsGoodbye() {
    server.stages.agents =
        call ->
            (_, reply) -> {
              reply.say("Goodbye, " + call.metadata().get("name") + ".");
              call.hangUp();
            };
    URI uri = RealtimeTestClient.uri(server.port(), "metadata.name=caller");
    try (var client = RealtimeTestClient.connect(uri, Map.of())) {
      client.send("response.create");
      assertThat(words(client.awaitResponse())).isEqualTo("Goodbye, caller.");
      assertThat(client.awaitClose()).isEqualTo(1000);
    }
  }

  private String startLongReply(RealtimeTestClient client) {
    server.stages.synthesizer = TestCalls.speaking(60_000);
    client.type("a story");
    client.send("response.create");
    return client.await("response.output_audio.delta").get("item_id").asText();
  }

  private static void truncate(RealtimeTestClient client, String itemId, int millis) {
    client.send(
        "conversation.item.truncate",
        "'item_id':'%s','content_index':0,'audio_end_ms':%d".formatted(itemId, millis));
  }

  private static String transcriptOf(RealtimeTestClient client, String itemId) {
    client.send("conversation.item.retrieve", "'item_id':'" + itemId + "'");
    return client.await("conversation.item.retrieved").at("/item/content/0/transcript").asText();
  }
}
