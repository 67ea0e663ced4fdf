package dev.antiphon.internal.dialect.realtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.testing.RealtimeTestClient;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Forms that real clients send, beside the usual ones.
class ClientVariantsTest {
  @AutoClose private final RecordingServer server = new RecordingServer();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'languages':['fr']                 | fr
          'languages':['fr'],'language':null | fr
          'languages':['zh-CN','zh-TW']      | zh
          'languages':['fr'],'language':'es' | es
          'languages':['fr','en']            | ""
          'languages':[]                     | ""
          'languages':null                   | ""
          'language':'es','languages':null   | es
          'prompt':'Hats'                    | de
          """)
  void theRecogniserIsToldTheLanguageIfThereIsOnlyOne(String fields, String language) {
    try (var client = RealtimeTestClient.connect(server.port())) {
      client.update("'audio':{'input':{'transcription':{'language':'de'}}}");
      client.update("'audio':{'input':{'transcription':{" + fields + "}}}");
      assertThat(server.lastCall.options.language()).isEqualTo(language);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          assistant | {'type':'output_audio','transcript':null}                  | ""
          assistant | {'type':'output_audio'}                                    | ""
          assistant | {'type':'output_audio'},{'type':'output_text','text':'Hi'} | Hi
          user      | {'type':'input_audio','transcript':null}                   | ""
          """)
  void speechThatComesBackWithNoTranscriptHasNoWords(String role, String parts, String text) {
    try (var client = RealtimeTestClient.connect(server.port())) {
      client.send(
          "conversation.item.create",
          "'item':{'type':'message','role':'%s','content':[%s]}".formatted(role, parts));
      client.roundTrip();
      var added = (Command.AddItem) server.lastCall.commands.getFirst();
      assertThat(((Item.Message) added.item()).text()).isEqualTo(text);
    }
  }
}
