package dev.antiphon.internal.dialect.realtime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.internal.call.Command;
import dev.antiphon.testing.RawSocketClient;
import dev.antiphon.testing.RealtimeTestClient;
import java.io.IOException;
import java.util.HexFormat;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RealtimeBadInputTest {
  @AutoClose private static final RecordingServer server = new RecordingServer();

  @AutoClose private final RealtimeTestClient client = RealtimeTestClient.connect(server.port());
  private final RecordingCall call = server.lastCall;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          hello | invalid_json | | not valid JSON
          {'type':'response.create' | invalid_json | | line 1
          {'type':'response.create'} {} | invalid_json | | not valid JSON
          {'type':'input_audio_buffer.append','audio':'AAA='}x | invalid_json | | not valid JSON
          `` | invalid_event | | got nothing
          [] | invalid_event | | got array
          null | invalid_event | | got null
          {} | missing_required_parameter | type | Missing
          {'type':7} | invalid_type | type | expected a string, got number
          {'type':'response.begin'} | unknown_event | type | response.begin
          {'type':'response.create','event_id':7} | invalid_type | event_id | a string
          {'type':'session.update'} | missing_required_parameter | session | Missing
          {'type':'output_audio_buffer.clear'} | unsupported_feature | type | WebRTC
          {'type':'antiphon.playback.report'} | unsupported_feature | type | antiphon.v1
          {'type':'input_audio_buffer.append'} | missing_required_parameter | audio | Missing
          {'type':'input_audio_buffer.append','audio':[1]} | invalid_type | audio | a string
          {'type':'input_audio_buffer.append','audio':'AA-_'} | invalid_audio | audio | base64
          {'type':'input_audio_buffer.append','audio':'AAAé'} | invalid_audio | audio | base64
          {'type':'input_audio_buffer.append','audio':'AAA=AAA='} | invalid_audio | audio | base64
          {'type':'input_audio_buffer.append','audio':'AAAA\\nAAAA'} | invalid_audio | audio | line breaks
          {'type':'input_audio_buffer.append','audio':'AAAA'} | invalid_audio | audio | even number of bytes, got 3
          {'type':'input_audio_buffer.append','audio':'AAAA','x':1} | invalid_audio | audio | even number
          {'type':'conversation.item.delete','item_id':''} | invalid_value | item_id | 1 to 128
          {'type':'conversation.item.truncate','item_id':'a','audio_end_ms':-1} | invalid_value | audio_end_ms | negative
          {'type':'conversation.item.truncate','item_id':'a','content_index':1} | invalid_value | content_index | got
          {'type':'conversation.item.create','item':{'type':'mcp_call'}} | invalid_value | item.type | mcp_call
          {'type':'conversation.item.create','item':{'id':'root'}} | invalid_value | item.id | root
          {'type':'conversation.item.create','item':{'type':'message','role':'user','content':'hi'}} | invalid_type | item.content | an array
          {'type':'conversation.item.create','item':{'type':'message','role':'user','content':[{'type':'input_image'}]}} | unsupported_feature | item.content[0].type | Images
          {'type':'conversation.item.create','item':{'type':'message','role':'assistant','content':[{'type':'text'}]}} | invalid_value | item.content[0].type | output_text
          {'type':'conversation.item.create','item':{'type':'function_call_output','call_id':'c','output':{}}} | invalid_type | item.output | a string
          {'type':'response.create','response':{'modalities':['text']}} | unknown_parameter | response.modalities | output_modalities
          {'type':'response.create','response':{'metadata':{'k':1}}} | invalid_type | response.metadata.k | a string
          {'type':'response.create','response':{'conversation':'c1'}} | invalid_value | response.conversation | none
          """)
  void isNamedAndTheCallGoesOn(String message, String code, String param, String cause) {
    client.sendRaw(message.replace('\'', '"'));
    JsonNode error = refusal(code, cause);
    assertThat(error.get("param").textValue()).isEqualTo(param);
  }

  @Test
  void aBadAppendQuotesItsEventId() {
    client.send("input_audio_buffer.append", "'audio':'AAAAAAA!','event_id':'e7'");
    assertThat(refusal("invalid_audio", "base64").get("event_id").asText()).isEqualTo("e7");
  }

  @Test
  void aStockClientCannotSendBinary() {
    client.sendBinary(new byte[960]);
    refusal("invalid_event", "antiphon.v1");
  }

  @Test
  void binaryPcmMustBeWholeSamples() {
    try (var extras = RealtimeTestClient.connectWithExtras(server.port())) {
      extras.sendBinary(new byte[] {1, 2, 3});
      extras.sendBinary(new byte[] {4, 5});
      assertThat(extras.awaitError().get("code").asText()).isEqualTo("invalid_audio");
      extras.roundTrip();
      assertThat(server.lastCall.heard.toByteArray()).containsExactly(4, 5);
    }
  }

  @Test
  void g711MayHaveAnyLength() {
    client.update("'audio':{'input':{'format':{'type':'audio/pcmu'}}}");
    client.append(new byte[] {1, 2, 3});
    client.roundTrip();
    assertThat(call.heard.toByteArray()).containsExactly(1, 2, 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ff", "c080", "eda080", "e4b8"})
  void invalidUtf8IsNamed(String hex) throws IOException {
    String bad = new String(HexFormat.of().parseHex(hex), ISO_8859_1);
    try (var raw = RawSocketClient.open(server.port(), "/v1/realtime")) {
      assertThat(raw.read().text()).contains("session.created");
      raw.send(
          RawSocketClient.FIN | RawSocketClient.TEXT,
          ("{\"type\":\"response.create\",\"x\":\"" + bad + "\"}").getBytes(ISO_8859_1));
      assertThat(raw.read().text()).contains("invalid_json", "not valid UTF-8");
      raw.sendText("{\"type\":\"session.update\",\"session\":{}}");
      assertThat(raw.read().text()).contains("session.updated");
    }
  }

  @Test
  void anErrorQuotesLittleOfTheClientsText() {

    client.send("😀".repeat(5_000));
    assertThat(refusal("unknown_event", "😀…").toString()).hasSizeLessThan(400);
  }

  @Test
  void deepNestingIsRefused() {
    client.sendRaw("{\"type\":\"response.create\",\"x\":" + "[".repeat(500_000));
    refusal("event_too_large", "nested at most 64");
  }

  @Test
  void aFloodOfTokensIsRefused() {
    client.sendRaw("{\"type\":\"response.create\",\"x\":[" + "[],".repeat(2_000_000) + "0]}");
    refusal("event_too_large", "tokens");
  }

  @Test
  void aHugeNumberIsRefused() {
    client.sendRaw("{\"type\":\"response.create\",\"x\":" + "9".repeat(500_000) + "}");
    refusal("event_too_large", "number");
  }

  @Test
  void textHasASmallerLimitThanAudio() {
    client.send("session.update", "'session':{'instructions':'" + "字".repeat(400_000) + "'}");
    refusal("event_too_large", "1048576");

    assertThat(
            client
                .update("'instructions':'" + "a".repeat(1_000_000) + "'")
                .get("instructions")
                .asText())
        .hasSize(1_000_000);
    client.send(
        "conversation.item.create",
        "'item':{'type':'message','role':'user','content':[{'type':'input_audio','audio':'%s'}]}"
            .formatted("AAAA".repeat(1_000_000)));
    client.roundTrip();
    assertThat(((Command.AddItem) call.commands.getFirst()).speech().bytes()).hasSize(3_000_000);
  }

  @Test
  void theProtocolsLargestAppendFitsAndALargerMessageIsRefused() {
    client.append(new byte[16 << 20]);
    refusal("event_too_large", "22020096");

    client.append(new byte[15 << 20]);
    client.roundTrip();
    assertThat(call.heard.size()).isEqualTo(2 + (15 << 20));
  }

  /// Takes the error, then checks that nothing reached the call and that good audio still does.
  private JsonNode refusal(String code, String cause) {
    JsonNode error = client.awaitError();
    assertThat(error.get("type").asText()).isEqualTo("invalid_request_error");
    assertThat(error.get("code").asText()).isEqualTo(code);
    assertThat(error.get("message").asText()).contains(cause);
    client.append(new byte[] {1, 2});
    client.roundTrip();
    assertThat(call.heard.toByteArray()).containsExactly(1, 2);
    assertThat(call.commands).isEmpty();
    return error;
  }
}
