package dev.antiphon.soak;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.testing.Eventually;
import dev.antiphon.testing.Scrape;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/// Whether a server gives back all that calls take. It talks for a few seconds, or with
/// `-Dmeasure=soak` for `-Dsoak.minutes`. The method is in docs/operate/load-testing.md.
@EnabledOnOs(OS.LINUX)
class SoakTest {
  private static final boolean MEASURING = "soak".equals(System.getProperty("measure"));
  private static final Duration LENGTH =
      MEASURING ? Duration.ofMinutes(Long.getLong("soak.minutes", 20)) : Duration.ofSeconds(6);
  private static final Duration WARM_UP = MEASURING ? LENGTH.dividedBy(5) : Duration.ofSeconds(3);
  private static final int RUSH = 500;
  private static final int EXTRA_ROUNDS = 20;
  private static final int READINGS = 8;

  /// What must have happened for the run to count. The short one sees too few turns for the rest.
  private static final List<String> ALWAYS =
      List.of(
          "antiphon_calls_started_total dialect=realtime",
          "antiphon_calls_started_total dialect=twilio",
          "antiphon_calls_started_total dialect=xiaozhi",
          "antiphon_frames_sent_total",
          "antiphon_provider_errors_total",
          "antiphon_journal_written_records_total");

  private static final List<String> IN_TIME =
      List.of(
          "antiphon_calls_resumed_total",
          "antiphon_responses_total outcome=completed",
          "antiphon_responses_total outcome=interrupted",
          "antiphon_provider_errors_total stage=recognition",
          "antiphon_provider_errors_total stage=agent",
          "antiphon_provider_errors_total stage=synthesis");

  @Test
  @Timeout(value = 25, unit = HOURS)
  void everythingReturnsToItsBaseline() throws Exception {
    Path target = Files.createDirectories(Prerequisites.root().resolve("system-tests/target"));
    Path folder = Files.createTempDirectory(target, "soak-");
    // A few seconds are too short for the optimising compiler, without which vectors are slow.
    String flag = MEASURING ? "--add-modules=jdk.incubator.vector" : "-XX:TieredStopAtLevel=1";
    try (var providers = new FaultyProviders();
        var server = new SoakedServer(folder, providers.settings(), flag)) {
      var churn = new Churn(server.port);
      churn.rush(MEASURING ? RUSH : RUSH / 10);
      churn.talk(WARM_UP);
      for (int i = 0; i < EXTRA_ROUNDS && !allHappened(ALWAYS, Scrape.of(server.port)); i++) {
        churn.talk(WARM_UP); // A busy machine gets through fewer turns.
      }
      awaitQuiet(server, providers);
      Map<Resource, Long> baseline = server.read("baseline");

      churn.rush(RUSH);
      Duration before = server.processorTime();
      churn.talk(LENGTH);
      double cores = (double) server.processorTime().minus(before).toMillis() / LENGTH.toMillis();
      awaitQuiet(server, providers);
      Map<Resource, Long> end = server.read("end");
      for (int i = 1; i < READINGS && !leaks(baseline, end).isEmpty(); i++) {
        Thread.sleep(2000); // Idle threads, and the deadlines of abandoned requests, run out.
        end = server.read("end");
      }

      Scrape scrape = Scrape.of(server.port);
      print(baseline, end, scrape);
      System.out.printf("The server used %.2f cores. Its files are in %s%n", cores, folder);
      assertThat(leaks(baseline, end)).isEmpty();
      assertThat(server.log().lines()).noneMatch(line -> line.contains(" SEVERE "));
      assertThat(scrape.sum("antiphon_calls_ended_total"))
          .isEqualTo(scrape.sum("antiphon_calls_started_total"));
      assertThat(scrape.sum("antiphon_journal_dropped_records_total")).isZero();
      assertThat(ALWAYS).allMatch(selector -> scrape.sum(selector) > 0);
      if (MEASURING) {
        assertThat(IN_TIME).allMatch(selector -> scrape.sum(selector) > 0);
      }
    }
  }

  private static boolean allHappened(List<String> selectors, Scrape scrape) {
    return selectors.stream().allMatch(selector -> scrape.sum(selector) > 0);
  }

  private static void awaitQuiet(SoakedServer server, FaultyProviders providers) throws Exception {
    for (String gauge : List.of("antiphon_calls_active", "antiphon_journal_waiting_records")) {
      Eventually.until(gauge + " is 0", () -> Scrape.of(server.port).sum(gauge) == 0);
    }
    Eventually.until("the recogniser is left", () -> providers.openRecognizerSockets() == 0);
    Thread.sleep(MEASURING ? 10_000 : 1_200); // Idle connections close.
  }

  private static List<Resource> leaks(Map<Resource, Long> baseline, Map<Resource, Long> end) {
    return Arrays.stream(Resource.values())
        .filter(each -> end.get(each) > baseline.get(each) + each.slack)
        .toList();
  }

  private static void print(Map<Resource, Long> baseline, Map<Resource, Long> end, Scrape scrape) {
    System.out.printf("| After %d s | Baseline | End | Allowed rise |%n", LENGTH.toSeconds());
    System.out.println("|---|--:|--:|--:|");
    for (Resource each : Resource.values()) {
      System.out.printf(
          "| %s | %,d | %,d | %,d |%n", each.title, baseline.get(each), end.get(each), each.slack);
    }
    for (List<String> selectors : List.of(ALWAYS, IN_TIME)) {
      selectors.forEach(each -> System.out.printf("%s: %,.0f%n", each, scrape.sum(each)));
    }
  }
}
