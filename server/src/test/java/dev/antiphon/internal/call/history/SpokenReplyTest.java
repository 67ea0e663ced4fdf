package dev.antiphon.internal.call.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.Item;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpokenReplyTest {
  private static final long MS = 1_000_000;
  private static final long START = 5_000 * MS;

  private final AtomicLong clock = new AtomicLong(START);
  private final SpokenReply reply = new SpokenReply("item", clock::get);

  @BeforeEach
  void sendTwoSentencesOfASecond() {
    reply.addSentence("One. ");
    reply.addSentence("Two.");
    reply.completeText(" 🙂");
    for (long i = 0; i < 2; i++) {
      reply.sentenceBegan(START + i * 1_000 * MS);
      reply.sentenceSent(START + (i + 1) * 1_000 * MS);
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stopped before any audio played | stop 0                     | ''          | INCOMPLETE
          stopped in the second sentence  | stop 1200                  | One.        | INCOMPLETE
          a report, then the stop         | report 1200, stop 2000     | One.        | INCOMPLETE
          the stop, then a report         | stop 2000, report 1200     | One.        | INCOMPLETE
          a late report adds a sentence   | report 900, stop 1500, report 1200 | One. | INCOMPLETE
          a stale report takes none back  | report 1200, report 900, stop 1500 | One. | INCOMPLETE
          a client cannot beat the clock  | stop 500, truncate 99999   | ''          | INCOMPLETE
          a truncate is the last word     | end, truncate 1000, report 2000 | One.   | INCOMPLETE
          played out                      | end                        | One. Two. 🙂 | COMPLETED
          the final report was left out   | report 1800, end           | One. Two. 🙂 | COMPLETED
          the client never played it      | report 0, end              | ''          | INCOMPLETE
          still playing                   | clock 1100                 | One.        | IN_PROGRESS
          """)
  void holdsWhatWasHeard(String story, String steps, String text, Item.Status status) {
    for (String step : steps.split(", ", -1)) {
      String[] words = step.split(" ", -1);
      long millis = words.length > 1 ? Long.parseLong(words[1]) : 0;
      switch (words[0]) {
        case "stop" -> reply.stop(START + millis * MS);
        case "report" -> reply.report(millis);
        case "truncate" -> reply.truncate(millis);
        case "clock" -> clock.set(START + millis * MS);
        case "end" -> reply.playOut(START + 2_000 * MS);
        default -> throw new IllegalArgumentException(step);
      }
    }
    assertThat(reply.heard().text()).isEqualTo(text);
    assertThat(reply.heard().status()).isEqualTo(status);
  }
}
