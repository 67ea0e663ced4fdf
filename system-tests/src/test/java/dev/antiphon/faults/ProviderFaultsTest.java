package dev.antiphon.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.antiphon.Antiphon;
import dev.antiphon.testing.CapturedLog;
import dev.antiphon.testing.Eventually;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;

/// Every fault of every stage, over HTTP, on a telephone call with default settings. What is heard
/// is checked. When it is heard is only printed, by `-Dfigures`, which also waits out the endless
/// answers and runs fewer calls at once.
class ProviderFaultsTest {
  private static final boolean FIGURES = System.getProperty("figures") != null;

  private enum Mode {
    ONCE,
    LASTING_WITH_FALLBACK,
    LASTING_ALONE
  }

  private record Case(FaultyService.Stage stage, FaultyService.Fault fault, Mode mode) {
    /// Whether part of the answer is heard before the fault shows.
    boolean breaksOff() {
      return stage != FaultyService.Stage.ASR
          && (fault == FaultyService.Fault.CUT || fault == FaultyService.Fault.ENDLESS);
    }

    boolean isEndless() {
      return breaksOff() && fault == FaultyService.Fault.ENDLESS;
    }
  }

  @Test
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void aCallerAlwaysHearsAnAnswerOrAnApology() throws Exception {
    var runs = new LinkedHashMap<Case, Future<String>>();
    try (var _ = new CapturedLog("dev.antiphon");
        var threads = Executors.newFixedThreadPool(FIGURES ? 6 : 20)) {
      for (Mode mode : List.of(Mode.values()).reversed()) {
        for (FaultyService.Fault fault : List.of(FaultyService.Fault.values()).reversed()) {
          for (FaultyService.Stage stage : FaultyService.Stage.values()) {
            var each = new Case(stage, fault, mode);
            if (FIGURES
                || !each.isEndless()
                || (stage == FaultyService.Stage.TTS && mode == Mode.ONCE)) {
              runs.put(each, threads.submit(() -> run(each)));
            }
          }
        }
      }
    }
    var checks = new ArrayList<Executable>();
    runs.forEach(
        (each, run) ->
            checks.add(
                () -> {
                  String timings = assertDoesNotThrow(() -> run.get(), each.toString());
                  if (FIGURES) {
                    System.out.println(each + ": " + timings);
                  }
                }));
    assertAll(checks);
  }

  private static String run(Case each) throws Exception {
    try (var primary = new FaultyService(false);
        var fallback = new FaultyService(true);
        var server = start(each, primary, fallback);
        var caller = new TelephoneCaller(server.port())) {
      Eventually.until("the phrases are recorded", () -> primary.sentencesAsked() >= 3);
      Thread.sleep(200); // The last of them may have been counted, and not yet answered.
      primary.fail(each.stage(), each.fault(), each.mode() == Mode.ONCE ? 1 : Integer.MAX_VALUE);
      List<TelephoneCaller.Sound> heard = caller.askAndHear("b", "B", "apology");
      assertThat(names(heard)).matches(expected(each));
      if (!each.breaksOff() || each.mode() != Mode.LASTING_WITH_FALLBACK) {
        return timings(heard);
      }
      List<TelephoneCaller.Sound> next = caller.askAndHear("b", "B", "apology");
      assertThat(names(next)).isEqualTo("A B");
      return timings(heard) + "; next turn: " + timings(next);
    }
  }

  private static String expected(Case each) {
    if (!each.breaksOff()) {
      return switch (each.mode()) {
        case ONCE -> "a b";
        case LASTING_WITH_FALLBACK -> "A B";
        case LASTING_ALONE -> "apology";
      };
    }
    if (each.stage() == FaultyService.Stage.LLM) {
      return each.isEndless() ? "a b noise" : "a apology";
    }
    String first = each.isEndless() ? "a noise " : "a ";
    return first
        + switch (each.mode()) {
          case ONCE -> "b";
          case LASTING_WITH_FALLBACK -> "B";
          case LASTING_ALONE -> "(b )?(noise )?apology";
        };
  }

  /// Whether a filler comes depends on the machine's speed.
  private static String names(List<TelephoneCaller.Sound> heard) {
    return heard.stream()
        .map(TelephoneCaller.Sound::name)
        .filter(name -> !name.equals("filler"))
        .collect(Collectors.joining(" "));
  }

  private static String timings(List<TelephoneCaller.Sound> heard) {
    return heard.stream()
        .map(sound -> sound.name() + " at " + sound.millis())
        .collect(Collectors.joining(", "));
  }

  private static Antiphon start(Case each, FaultyService primary, FaultyService fallback) {
    Antiphon.Builder builder = Antiphon.builder().port(0).setting("JOURNAL_URL", "none");
    for (FaultyService.Stage stage : FaultyService.Stage.values()) {
      use(builder, stage.name(), primary);
    }
    if (each.mode() == Mode.LASTING_WITH_FALLBACK) {
      use(builder, each.stage() + "_FALLBACK", fallback);
    }
    return builder.setting("TTS_FORMAT", "pcm").setting("TTS_FALLBACK_FORMAT", "pcm").start();
  }

  private static void use(Antiphon.Builder builder, String prefix, FaultyService service) {
    builder
        .setting(prefix + "_BASE_URL", service.baseUrl())
        .setting(prefix + "_MODEL", "simulated");
  }
}
