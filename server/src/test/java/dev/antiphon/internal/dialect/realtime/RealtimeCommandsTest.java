package dev.antiphon.internal.dialect.realtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.Item.Role;
import dev.antiphon.internal.call.Item.Status;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.testing.RealtimeTestClient;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/// What each client event asks of the call.
class RealtimeCommandsTest {
  @AutoClose private static final RecordingServer server = new RecordingServer();

  @AutoClose
  private final RealtimeTestClient client = RealtimeTestClient.connectWithExtras(server.port());

  private final RecordingCall call = server.lastCall;

  @Test
  void simpleEventsBecomeCommandsInOrder() {
    client.send("input_audio_buffer.commit");
    client.send("input_audio_buffer.clear");
    client.send("conversation.item.retrieve", "'item_id':'a'");
    client.send("conversation.item.delete", "'item_id':'b'");
    client.send("conversation.item.truncate", "'item_id':'c','content_index':0,'audio_end_ms':0");
    client.send("antiphon.playback.report", "'item_id':'d','played_ms':120.7");
    client.send("response.cancel");
    client.send("response.cancel", "'response_id':'r'");
    client.roundTrip();

    assertThat(call.commands)
        .containsExactly(
            new Command.CommitInput(),
            new Command.ClearInput(),
            new Command.RetrieveItem("a"),
            new Command.DeleteItem("b"),
            new Command.Truncate("c", 0),
            new Command.ReportPlayback("d", 120),
            new Command.Cancel(null),
            new Command.Cancel("r"));
  }

  @Test
  void aMessagesPartsBecomeOneText() {
    assertThat(
            message("user", "{'type':'input_text','text':'a'},{'type':'input_text','text':'b'}")
                .item())
        .isEqualTo(new Item.Message("m", Role.USER, false, "a\nb", Status.COMPLETED));
  }

  @Test
  void replayedHistoryKeepsItsTranscripts() {
    assertThat(message("user", "{'type':'input_audio','transcript':'hi'}").item())
        .isEqualTo(new Item.Message("m", Role.USER, true, "hi", Status.COMPLETED));
    assertThat(message("assistant", "{'type':'output_audio','transcript':'yes'}").item())
        .isEqualTo(new Item.Message("m", Role.ASSISTANT, false, "yes", Status.COMPLETED));
  }

  @Test
  void anAudioMessageCarriesItsSpeech() {
    Command.AddItem add =
        message(
            "user", "{'type':'input_audio','audio':'AQI='},{'type':'input_audio','audio':'AwQ='}");
    assertThat(add.item())
        .isEqualTo(new Item.Message("m", Role.USER, true, null, Status.COMPLETED));
    assertThat(add.speech().format()).isEqualTo(AudioFormat.pcm(24_000));
    assertThat(add.speech().bytes()).containsExactly(1, 2, 3, 4);
  }

  @Test
  void aResponseOverridesTheSessionForItselfAlone() {
    client.update("'instructions':'session','max_output_tokens':9");
    client.send(
        "response.create",
        """
        'response':{'conversation':'none','output_modalities':['text'],'instructions':'once',
         'max_output_tokens':null,'metadata':{'k':'v'},'input':[{'type':'item_reference','id':'a'},
          {'id':'b','type':'function_call_output','call_id':'c','output':'o'}]}
        """);
    client.send("response.create");
    client.roundTrip();

    var once = (Command.Respond) call.commands.getFirst();
    assertThat(once.options())
        .extracting(ReplyOptions::instructions, ReplyOptions::spoken, ReplyOptions::maxOutputTokens)
        .containsExactly("once", false, 9);
    assertThat(once.outOfBand()).isTrue();
    assertThat(once.metadata()).isEqualTo(Map.of("k", "v"));
    assertThat(once.context())
        .containsExactly(
            new Command.ContextItem("a", null),
            new Command.ContextItem("b", new Item.FunctionOutput("b", "c", "o")));
    assertThat(call.commands.getLast())
        .isEqualTo(new Command.Respond(call.options.reply(), false, null, null));
  }

  private Command.AddItem message(String role, String parts) {
    client.send(
        "conversation.item.create",
        "'item':{'id':'m','type':'message','role':'%s','content':[%s]}".formatted(role, parts));
    client.roundTrip();
    return (Command.AddItem) call.commands.getLast();
  }
}
