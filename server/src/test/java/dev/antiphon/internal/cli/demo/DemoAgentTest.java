package dev.antiphon.internal.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.internal.vendor.CollectedReply;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DemoAgentTest {
  private static final Clock AFTERNOON =
      Clock.fixed(Instant.parse("2026-03-01T15:07:00Z"), ZoneOffset.UTC);
  private static final Message EARLIER_REPLY = new Message.Assistant("Hello.", false);

  private boolean hungUp;

  private String answer(Message... history) {
    var reply = new CollectedReply();
    new DemoAgent(() -> hungUp = true, AFTERNOON).respond(Prompt.of(List.of(history)), reply);
    return reply.text();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ten of clubs              | Okay. You said: ten of clubs.                    | false
          What time is it?          | Sure. It is 3:07 in the afternoon.               | false
          what's the time           | Sure. It is 3:07 in the afternoon.               | false
          I had a good time.        | Okay. You said: I had a good time.               | false
          I like history.           | Okay. You said: I like history.                  | false
          He said goodbye and left. | Okay. You said: He said goodbye and left.        | false
          Thanks, good-bye!         | Goodbye. Thank you for trying the demo.          | true
          Bye now.                  | Goodbye. Thank you for trying the demo.          | true
          """)
  void answers(String heard, String said, boolean hangsUp) {
    assertThat(answer(EARLIER_REPLY, new Message.User(heard))).isEqualTo(said);
    assertThat(hungUp).isEqualTo(hangsUp);
  }

  @Test
  void saysThatItIsADemoInItsFirstReply() {
    assertThat(answer(new Message.User("Hi."))).contains("You said: Hi.", "demo");
    assertThat(answer()).startsWith("Hello.").contains("demo");
  }

  @Test
  void repeatsAllThatWasSaidSinceItsLastReply() {
    String said =
        answer(
            new Message.User("Old."),
            EARLIER_REPLY,
            new Message.User("One."),
            new Message.User("Two."));

    assertThat(said).isEqualTo("Okay. You said: One. Two.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"Tell me a story.", "Keep talking", "Please talk for a while."})
  void talksLongEnoughToBeInterrupted(String request) {
    String said = answer(EARLIER_REPLY, new Message.User(request));

    assertThat(said).startsWith("Sure. ");
    assertThat(said.split(" ", -1)).hasSizeGreaterThan(100);
  }
}
