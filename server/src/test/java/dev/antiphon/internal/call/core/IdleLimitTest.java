package dev.antiphon.internal.call.core;

import static dev.antiphon.media.AudioFormat.Encoding.PCM;
import static dev.antiphon.media.AudioFormat.Encoding.PCMA;
import static dev.antiphon.media.AudioFormat.Encoding.PCMU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.internal.codec.AudioLevel;
import dev.antiphon.testing.SimulatedTwilioStream;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// A limit of 300 s, on a made-up clock. A story is what happens at which second; with a `*`, at
/// every multiple of it.
class IdleLimitTest {
  private final IdleLimit limit = new IdleLimit(300_000);
  private final Step step = Steps.create(limit::sent);
  private boolean ended;
  private long soundMillis;

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          an open microphone          | *1 silence                               | 300
          keep-alives                 | *10 retrieve, *10 clear                  | 300
          noise with no words         | 100 start, 101 stop, 102 blank           | 300
          words                       | 200 start, 201 stop, 202 words           | 502
          typing                      | 200 type                                 | 500
          a long reply                | 10 words, 11 reply, 1000 done            | 1299
          prompts that go unanswered  | 50 reply, 70 done, 200 reply, 220 done   | 340
          a client's slow tool        | 10 words, 11 tool, 800 result            | 1100
          a tool that is not answered | 10 words, 11 tool                        | 910
          speech at the last moment   | 295 start, 400 stop, 440 words           | 740
          a long push-to-talk turn    | *1 tone, 350 words                       | 1010
          a telephone's push-to-talk  | *1 mu-law                                | 660
          noise that never stops      | 10 start                                 | 660
          """)
  void endsTheCall(String name, String story, int endsAt) {
    int second = 0;
    while (second < 3600 && !ended) {
      begin(++second);
      for (String entry : story.split(", ", -1)) {
        String[] parts = entry.split(" ", 2);
        int at = Integer.parseInt(parts[0].replace("*", ""));
        if (entry.startsWith("*") ? second % at == 0 : second == at) {
          happen(parts[1]);
        }
      }
      begin(second);
      limit.advance(step);
    }

    assertThat(second).isEqualTo(endsAt);
  }

  private void begin(int second) {
    var now =
        new Now(
            second * 1000L, 0, 0, new Now.InputProgress(0, 0, 0, 0), soundMillis, Availability.ALL);
    step.begin(now, effect -> ended |= effect instanceof Effect.EndCall);
  }

  /// As the reader does in push-to-talk.
  private void push(AudioFormat.Encoding encoding, byte[] audio) {
    if (AudioLevel.maySound(encoding, audio, 0, audio.length)) {
      soundMillis = step.millis();
    }
  }

  private void happen(String what) {
    var request = new Command.Respond(TestCaller.SPOKEN, false, null, null);
    switch (what) {
      case "silence" -> {
        push(PCM, new byte[640]);
        push(PCMU, new byte[] {(byte) 0xff});
        push(PCMA, new byte[] {(byte) 0xd5});
      }
      case "tone" -> push(PCM, TestCalls.tone(20, 16_000));
      case "mu-law" -> push(PCMU, SimulatedTwilioStream.muLaw(TestCalls.tone(20, 8_000)));
      case "retrieve" -> limit.commanded(new Command.RetrieveItem("none"));
      case "clear" -> limit.commanded(new Command.ClearInput());
      case "type" ->
          add(new Item.Message("item", Item.Role.USER, false, "Hi", Item.Status.COMPLETED));
      case "result" -> add(new Item.FunctionOutput("item", "call", "{}"));
      case "start" -> step.send(new CallEvent.SpeechStarted("item", 0));
      case "stop" -> step.send(new CallEvent.SpeechStopped("item", 0));
      case "blank" -> step.send(new CallEvent.Transcribed("item", "", 1));
      case "words" -> step.send(new CallEvent.Transcribed("item", "Hi", 1));
      case "tool" ->
          step.send(
              new CallEvent.FunctionCalled(
                  new CallEvent.Part("response", 0, "item", false, false),
                  new Item.FunctionCall("item", "call", "find", "{}"),
                  null));
      case "reply" -> step.send(new CallEvent.ResponseCreated("response", request));
      case "done" ->
          step.send(
              new CallEvent.ResponseDone(
                  "response", request, CallEvent.Outcome.COMPLETED, null, List.of(), 0, 0));
      default -> throw new IllegalArgumentException(what);
    }
  }

  private void add(Item item) {
    limit.commanded(new Command.AddItem(item, null, null));
  }
}
