package dev.antiphon.internal.call.core;

import static java.util.Objects.requireNonNullElse;

import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.providers.internal.session.Failure;
import org.jspecify.annotations.Nullable;

/// Has a stage's failure logged and counted, and words it for the client.
///
/// @param serviceName the speech-to-speech service that does every stage's work, if there is one
record FailureReports(Step step, String callId, @Nullable String serviceName) {
  /// Returns what the client may be told. That leaves the failure's own words out, since they can
  /// hold addresses or parts of keys.
  Problem report(Stage stage, Failure failure) {
    String name = requireNonNullElse(serviceName, name(stage));
    step.observe(new Observation.StageFailed(stage, name, failure));
    String code = failure.code().matches("[\\w.-]{1,48}") ? " (" + failure.code() + ")" : "";
    return new Problem(
        kind(stage),
        name + " failed" + code + ". The server's log has the cause, under " + callId + ".");
  }

  private static String name(Stage stage) {
    return switch (stage) {
      case RECOGNITION -> "Speech recognition";
      case AGENT, TOOL -> "The agent";
      case SYNTHESIS -> "Speech synthesis";
      case SERVICE -> "The speech service";
      case TURN_TAKING -> "Turn-taking";
    };
  }

  private static Problem.Kind kind(Stage stage) {
    return switch (stage) {
      case RECOGNITION -> Problem.Kind.RECOGNITION_FAILED;
      case AGENT, TOOL -> Problem.Kind.AGENT_FAILED;
      case SYNTHESIS -> Problem.Kind.SYNTHESIS_FAILED;
      case SERVICE -> Problem.Kind.SERVICE_FAILED;
      case TURN_TAKING -> Problem.Kind.INTERNAL;
    };
  }
}
