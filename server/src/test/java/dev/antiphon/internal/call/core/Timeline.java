package dev.antiphon.internal.call.core;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallEvent;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/// Runs a story on a [CallSimulator], and compares what came of it. Both are entries with commas
/// between them, and times are milliseconds into the call.
///
/// [Story] has the words for what happens to the call, and [Outcome] those for what it does. Unless
/// the story says otherwise, 500 ms of silence end a turn, each stage takes 100 ms, the agent
/// repeats the caller's words, and a sentence plays for 1,000 ms and is sent 200 ms ahead.
final class Timeline {
  /// Long enough after the story for any time-out.
  private static final long AFTERWARDS_MILLIS = 100_000;

  private static final Pattern ENTRY = Pattern.compile("(?:\"[^\"]*\"|[^\",])+");

  /// No story may have these without saying so.
  private static final Set<String> ALWAYS_COMPARED = Set.of("failed", "refused", "end");

  private Timeline() {}

  static void check(String story, String expected) {
    check(new CallSimulator(), story, expected);
  }

  /// Compares every entry of the kinds that `expected` names; `no KIND` names one that must not
  /// occur. If it gives no times, only the order counts.
  static void check(CallSimulator call, String story, String expected) {
    run(call, story);
    var kinds = new HashSet<>(ALWAYS_COMPARED);
    var wanted = new ArrayList<String>();
    for (String entry : entries(expected)) {
      kinds.add(entry.replaceFirst("^(no|\\d+) ", "").split("[ #]", 2)[0]);
      if (!entry.startsWith("no ")) {
        wanted.add(entry);
      }
    }
    assertThat(Outcome.KINDS).containsAll(kinds);
    boolean timed = wanted.stream().anyMatch(entry -> Character.isDigit(entry.charAt(0)));
    String actual =
        Outcome.of(call).stream()
            .filter(line -> kinds.contains(line.kind()))
            .map(line -> line.toString(timed))
            .collect(joining(", "));
    assertThat(actual).isEqualTo(String.join(", ", wanted));
    assertThat(call.observed(CallEvent.class).toString())
        .doesNotContain(SimulatedStages.REFUSED.message());
  }

  static CallSimulator run(CallSimulator call, String story) {
    var told = new Story(call);
    entries(story).forEach(told::add);
    call.start();
    if (call.options.turnDetection() != null) {
      call.microphone.open();
    }
    call.runUntil(told.lastMillis() + AFTERWARDS_MILLIS);
    return call;
  }

  private static List<String> entries(String text) {
    return ENTRY.matcher(text).results().map(entry -> entry.group().strip()).toList();
  }
}
