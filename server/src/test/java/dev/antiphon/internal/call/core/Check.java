package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.Observation;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/// One property of a simulated call. It is shown each step in turn, and knows nothing of the core
/// but what goes in and comes out.
abstract class Check {
  private static final Pattern TOKEN = Pattern.compile("\\b[sw]\\d+\\b");

  /// The step whose input and effects are being shown.
  CallSimulator.Entry step;

  void input(Input input) {}

  void effect(Effect effect) {}

  void observation(Observation observation) {}

  /// What the call is still waiting for, or null if nothing.
  String waitingFor() {
    return null;
  }

  /// Nothing is under way, and the caller is still there.
  void atRest() {}

  void atFinish() {}

  final void show(CallSimulator.Entry entry) {
    step = entry;
    input(entry.input());
    for (Effect effect : entry.effects()) {
      Observation observation = CallSimulator.observationOf(effect);
      if (observation == null) {
        effect(effect);
      } else {
        observation(observation);
      }
    }
  }

  final void require(boolean holds, String property, Object subject) {
    if (!holds) {
      throw new AssertionError(
          "%s at %d ms: %s, but %s"
              .formatted(getClass().getSimpleName(), step.now().millis(), property, subject));
    }
  }

  /// See [RandomCall].
  static List<String> tokens(CharSequence text) {
    return text == null
        ? List.of()
        : TOKEN.matcher(text).results().map(MatchResult::group).toList();
  }
}
