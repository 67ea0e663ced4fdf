package dev.antiphon.internal.call.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.JournalRecord;
import dev.antiphon.internal.call.Samples;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class UsageRecorderTest {
  private final List<JournalRecord.Used> records = new ArrayList<>();
  private final Step step = Steps.create(_ -> {});
  private final UsageRecorder usage = new UsageRecorder(step);

  private void at(long millis) {
    long samples = millis * Samples.PER_MILLI;
    step.begin(
        new Now(millis, 0, 0, new Now.InputProgress(samples, samples, 0, 0), 0, Availability.ALL),
        effect -> records.add((JournalRecord.Used) ((Effect.Observe) effect).observation()));
  }

  @Test
  void audioThatGetsNoResponseIsCountedAsTheCallGoesOn() {
    for (long millis = 0; millis < 15_000; millis += 1_000) {
      at(millis);
      if (millis == 7_000) {
        usage.record("resp_1", 7, 3);
      }
      usage.advance();
      assertThat(step.deadline()).isBetween(millis + 1, millis + 5_000);
    }

    assertThat(records)
        .extracting(JournalRecord.Used::inputMillis)
        .containsExactly(5_000L, 2_000L, 5_000L);
  }

  @Test
  void tokensThatNoResponseClaimedAreCountedAtTheEnd() {
    at(0);
    usage.addUnclaimed(7, 3);

    usage.recordRest();

    assertThat(records).containsExactly(new JournalRecord.Used(null, 7, 3, 0, 0));
  }
}
