package dev.antiphon.internal.access;

import static dev.antiphon.media.AudioFormat.Encoding.PCM;
import static dev.antiphon.media.AudioFormat.Encoding.PCMA;
import static dev.antiphon.media.AudioFormat.Encoding.PCMU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallClient;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.testing.SimulatedTwilioStream;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// A limit of 300 s, on a made-up clock. A story is what happens at which second; with a `*`, at
/// every multiple of it.
class IdleWatchTest {
  @AutoClose private final TestCalls server = new TestCalls();
  @AutoClose private final TestCaller caller = new TestCaller(server, null);
  private final IdleWatch watch = new IdleWatch(caller.call(), Duration.ofMinutes(5));
  private final CallClient client = watch.watch(caller);

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          an open microphone          | *1 silence                               | 300
          keep-alives                 | *10 retrieve, *10 clear                  | 300
          noise with no words         | 100 start, 101 stop, 102 blank           | 300
          words                       | 200 start, 201 stop, 202 words           | 510
          typing                      | 200 type                                 | 510
          a long reply                | 10 words, 11 reply, 1000 done            | 1290
          prompts that go unanswered  | 50 reply, 70 done, 200 reply, 220 done   | 360
          a client's slow tool        | 10 words, 11 tool, 800 result            | 1110
          a tool that is not answered | 10 words, 11 tool                        | 930
          speech at the last moment   | 295 start, 400 stop, 440 words           | 750
          a long push-to-talk turn    | *1 tone, 350 words                       | 1020
          a telephone's push-to-talk  | *1 mu-law                                | 660
          noise that never stops      | 10 start                                 | 660
          """)
  void endsTheCall(String name, String story, int endsAt) throws IOException {
    int second = 0;
    do {
      second++;
      for (String step : story.split(", ", -1)) {
        String[] parts = step.split(" ", 2);
        int at = Integer.parseInt(parts[0].replace("*", ""));
        if (step.startsWith("*") ? second % at == 0 : second == at) {
          happen(parts[1]);
        }
      }
    } while (second < 3600 && !(second % 30 == 0 && watch.look()));

    assertThat(second).isEqualTo(endsAt);
  }

  private void happen(String what) throws IOException {
    var request = new Command.Respond(TestCaller.SPOKEN, false, null, null);
    switch (what) {
      case "silence" -> {
        watch.pushed(PCM, new byte[640], 0, 640);
        watch.pushed(PCMU, new byte[] {(byte) 0xff}, 0, 1);
        watch.pushed(PCMA, new byte[] {(byte) 0xd5}, 0, 1);
      }
      case "tone" -> watch.pushed(PCM, TestCalls.tone(20, 16_000), 0, 640);
      case "mu-law" ->
          watch.pushed(PCMU, SimulatedTwilioStream.muLaw(TestCalls.tone(20, 8_000)), 0, 160);
      case "retrieve" -> watch.submitted(new Command.RetrieveItem("none"));
      case "clear" -> watch.submitted(new Command.ClearInput());
      case "type" ->
          add(new Item.Message("item", Item.Role.USER, false, "Hi", Item.Status.COMPLETED));
      case "result" -> add(new Item.FunctionOutput("item", "call", "{}"));
      case "start" -> client.send(new CallEvent.SpeechStarted("item", 0));
      case "stop" -> client.send(new CallEvent.SpeechStopped("item", 0));
      case "blank" -> client.send(new CallEvent.Transcribed("item", "", 1));
      case "words" -> client.send(new CallEvent.Transcribed("item", "Hi", 1));
      case "tool" ->
          client.send(
              new CallEvent.FunctionCalled(
                  new CallEvent.Part("response", 0, "item", false, false),
                  new Item.FunctionCall("item", "call", "find", "{}"),
                  null));
      case "reply" -> client.send(new CallEvent.ResponseCreated("response", request));
      case "done" ->
          client.send(
              new CallEvent.ResponseDone(
                  "response", request, CallEvent.Outcome.COMPLETED, null, List.of(), 0, 0));
      default -> throw new IllegalArgumentException(what);
    }
  }

  private void add(Item item) {
    watch.submitted(new Command.AddItem(item, null, null));
  }
}
