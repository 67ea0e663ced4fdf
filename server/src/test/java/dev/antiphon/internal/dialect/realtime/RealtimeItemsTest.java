package dev.antiphon.internal.dialect.realtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.testing.RealtimeTestClient;
import dev.antiphon.testing.TestCalls;
import java.util.Base64;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RealtimeItemsTest {
  @AutoClose private static final LiveServer server = new LiveServer();

  @AutoClose private final RealtimeTestClient client = server.connect();

  @Test
  void itemsKeepTheirIdsAndPlaces() {
    create("a", "");
    create("b", "");
    create("c", ",'previous_item_id':'root'");
    create("d", ",'previous_item_id':'a'");
    client.send("conversation.item.delete", "'item_id':'b'");
    client.send("response.create", "'response':{'output_modalities':['text']}");

    JsonNode response = client.awaitResponse();
    assertThat(LiveServer.words(response)).isEqualTo("You said: text c text a text d");
    assertThat(client.conversation())
        .containsExactly("c", "a", "d", response.at("/output/0/id").asText());
  }

  @Test
  void anAudioItemIsTranscribedAndCanBeRetrieved() {
    client.update("'audio':{'input':{'transcription':{}}}");
    String audio = Base64.getEncoder().encodeToString(TestCalls.tone(500, LiveServer.RATE));
    client.send(
        "conversation.item.create",
        "'item':{'id':'a','type':'message','role':'user','content':[{'type':'input_audio','audio':'%s'}]}"
            .formatted(audio));
    client.await("conversation.item.input_audio_transcription.completed");
    client.send("conversation.item.retrieve", "'item_id':'a'");
    assertThat(client.await("conversation.item.retrieved").at("/item/content"))
        .isEqualTo(RealtimeTestClient.json("[{'type':'input_audio','transcript':'hello'}]"));
  }

  @Test
  void anOverlongAudioItemIsRefused() {
    client.update("'audio':{'input':{'format':{'type':'audio/pcmu'}}}");
    client.send(
        "conversation.item.create",
        "'item':{'type':'message','role':'user','content':[{'type':'input_audio','audio':'%s'}]}"
            .formatted(Base64.getEncoder().encodeToString(new byte[8_000 * 370])));
    assertThat(client.awaitError().get("message").asText()).contains("six minutes");
    client.roundTrip();
    assertThat(client.conversation()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          retrieve | 'item_id':'z' | item_retrieve_invalid_item_id
          delete | 'item_id':'z' | item_not_found
          truncate | 'item_id':'a','audio_end_ms':0 | unsupported_content_type
          create | 'item':{'id':'a','type':'message','role':'user','content':[]} | duplicate_item_id
          create | 'previous_item_id':'z','item':{'type':'message','role':'user','content':[]} | item_not_found
          create | 'item':{'type':'function_call_output','call_id':'z','output':''} | invalid_tool_call_id
          """)
  void aRefusalQuotesTheEventAndChangesNothing(String verb, String fields, String code) {
    create("a", "");
    client.send("conversation.item." + verb, fields + ",'event_id':'e1'");
    JsonNode error = client.awaitError();
    assertThat(error.get("code").asText()).isEqualTo(code);
    assertThat(error.get("event_id").asText()).isEqualTo("e1");
    client.roundTrip();
    assertThat(client.conversation()).containsExactly("a");
  }

  private void create(String id, String more) {
    String content = "[{'type':'input_text','text':'text " + id + "'}]";
    client.send(
        "conversation.item.create",
        "'item':{'id':'%s','type':'message','role':'user','content':%s}%s"
            .formatted(id, content, more));
  }
}
