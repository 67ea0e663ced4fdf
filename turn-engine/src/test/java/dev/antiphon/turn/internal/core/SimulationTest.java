package dev.antiphon.turn.internal.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.internal.replay.TurnRecording;
import dev.antiphon.turn.internal.replay.TurnReplay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/// Runs simulated conversations, one for each seed. `-Dconversations=N` says how many, and
/// `-Dseed=N` where they begin.
class SimulationTest {
  private static final long CONVERSATIONS = Long.getLong("conversations", 5_000);
  private static final long FIRST_SEED = Long.getLong("seed", 1);

  /// Fewer may miss a rare reason by chance.
  private static final long ENOUGH_FOR_EVERY_REASON = 5_000;

  private record Outcome(String code, String action) {}

  private final Map<Outcome, LongAdder> reached = new ConcurrentHashMap<>();

  @Test
  @Timeout(value = 12, unit = TimeUnit.HOURS)
  void noConversationBreaksAnInvariant() {
    LongStream.range(FIRST_SEED, FIRST_SEED + CONVERSATIONS)
        .parallel()
        .filter(seed -> !holds(seed))
        .findFirst()
        .ifPresent(SimulationTest::explain);

    var byReason = new TreeMap<String, Map<String, Long>>();
    reached.forEach(
        (it, count) ->
            byReason
                .computeIfAbsent(it.code(), _ -> new TreeMap<>())
                .put(it.action(), count.sum()));
    System.out.println(CONVERSATIONS + " simulated conversations, no violation. Reasons reached:");
    byReason.forEach((code, actions) -> System.out.printf("  %-20s %s%n", code, actions));
    if (CONVERSATIONS >= ENOUGH_FOR_EVERY_REASON) {
      assertThat(byReason.keySet())
          .containsExactlyInAnyOrderElementsOf(
              Stream.of(ReasonCode.values()).map(ReasonCode::code).toList());
    }
  }

  @Test
  void theSameSeedGivesTheSameDecisions() {
    for (long seed = 1; seed <= 100; seed++) {
      assertThat(timeline(seed)).isEqualTo(timeline(seed));
    }
  }

  @Test
  void aRecordedConversationReplaysExactly(@TempDir Path folder) throws Exception {
    int partedUnderHold = 0;
    for (long seed = 1; seed <= 200; seed++) {
      new SimulatedCall(seed, _ -> {}, null).runAndRecord(folder, "seed" + seed);
      TurnRecording recording = TurnRecording.read(folder.resolve("seed" + seed + ".turns"));

      assertThat(TurnReplay.of(recording).divergences()).as("seed %d", seed).isEmpty();
      partedUnderHold += TurnReplay.under(recording, TurnPolicy.hold()).isIdentical() ? 0 : 1;
    }
    assertThat(partedUnderHold).isPositive();
  }

  @Test
  void everyReasonIsDocumented() throws IOException {
    Path page = Path.of(System.getProperty("antiphon.root"), "docs/use/turn-taking.md");

    assertThat(Files.readString(page))
        .contains(Stream.of(ReasonCode.values()).map(why -> "`" + why.code() + "`").toList());
  }

  private static String timeline(long seed) {
    var log = new StringBuilder();
    new SimulatedCall(seed, _ -> {}, log).run();
    return log.toString();
  }

  private boolean holds(long seed) {
    try {
      new SimulatedCall(seed, this::count, null).run();
      return true;
    } catch (AssertionError | RuntimeException _) {
      return false;
    }
  }

  private void count(TurnDecision decision) {
    var outcome = new Outcome(decision.reason().code(), decision.action());
    reached.computeIfAbsent(outcome, _ -> new LongAdder()).increment();
  }

  private static void explain(long seed) {
    var log = new StringBuilder();
    try {
      new SimulatedCall(seed, _ -> {}, log).run();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(
          "Seed %d: %s. Repeat it with -Dseed=%1$d -Dconversations=1%n%s"
              .formatted(seed, e.getMessage(), log),
          e);
    }
    throw new AssertionError("Seed " + seed + " failed once and then passed");
  }
}
