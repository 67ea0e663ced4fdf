package dev.antiphon.internal.cascade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.testing.TestCaller;
import dev.antiphon.testing.TestCalls;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/// What the synthesiser is asked to say.
class SpokenLanguageTest {

  private static List<String> spoken(String language, String text) throws Exception {
    var requests = new CopyOnWriteArrayList<String>();
    try (var server = new TestCalls().agent((_, reply) -> reply.say(text));
        var caller = new TestCaller(server, null)) {
      server.synthesizer =
          (segment, scope, out) -> {
            requests.add(segment);
            TestCalls.speaking(20).speak(segment, scope, out);
          };
      var format = AudioFormat.pcm(TestCaller.RATE);
      caller.submit(
          new Command.Configure(new CallOptions(format, language, null, TestCaller.SPOKEN)));
      caller.askForResponse();
      caller.await(CallEvent.ResponseDone.class);
    }
    return requests;
  }

  @Test
  void sentencesAreThoseOfTheCallsLanguage() throws Exception {
    assertThat(spoken("de", "Wir sind im 3. Stock. Wählen Sie *67."))
        .containsExactly("Wir sind im 3. Stock.", "Wählen Sie *67.");
  }

  @Test
  void formattingIsRemovedOnce() throws Exception {
    assertThat(spoken("", "Type `<b>` or `a[0]`.\n\\# is the key."))
        .containsExactly("Type <b> or a[0].", "# is the key.");
  }
}
