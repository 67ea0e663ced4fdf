package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.Attempt;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Stage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/// Every attempt ends, once, and gives back what it held.
final class AttemptCheck extends Check {
  private final Map<Long, Stage> running = new HashMap<>();
  private final Set<Long> started = new HashSet<>();
  private final Set<Long> released = new HashSet<>();

  /// Those that may last as long as the client likes: a recognition of audio that has no end yet,
  /// and a service's reply that has not been asked for.
  private final Set<Long> openEnded = new HashSet<>();

  private final Set<Long> agentsHeld = new HashSet<>();
  private long clipSamples;

  @Override
  void input(Input input) {
    if (input instanceof Input.ClipAdded clip) {
      clipSamples += clip.pcm().length / 2;
    } else if (input instanceof ServiceInput.ReplyBegan(long attempt)) {
      openEnded.add(attempt);
    }
  }

  @Override
  void effect(Effect effect) {
    switch (effect) {
      case Effect.Recognize start when start.to() == Effect.Recognize.LIVE ->
          openEnded.add(start.attempt());
      case Effect.EndAudio end -> openEnded.remove(end.attempt());
      case Effect.Play play -> openEnded.remove(play.attempt());
      case Effect.EndAttempt(long attempt) ->
          require(released.add(attempt), "an attempt is released once", effect);
      case Effect.AskAgent ask -> agentsHeld.add(ask.response());
      case Effect.ReleaseAgent(long response) -> agentsHeld.remove(response);
      case Effect.ReleaseClip(long samples) -> clipSamples -= samples;
      default -> {}
    }
  }

  @Override
  void observation(Observation observation) {
    if (observation
        instanceof Observation.AttemptStarted(Attempt(long attempt, Stage stage, _, _))) {
      require(started.add(attempt), "an attempt's id is new", observation);
      running.put(attempt, stage);
    } else if (observation instanceof Observation.AttemptEnded end) {
      require(
          running.remove(end.attempt().id()) == end.attempt().stage(), "an attempt ends once", end);
    }
  }

  @Override
  String waitingFor() {
    return openEnded.containsAll(running.keySet()) ? null : "the end of the attempts " + running;
  }

  @Override
  void atRest() {
    require(agentsHeld.isEmpty(), "a response lets go of the agent's tools", agentsHeld);
    require(clipSamples == 0, "a recording's memory is released", clipSamples);
  }

  @Override
  void atFinish() {
    require(running.isEmpty(), "every attempt ends", running);
    require(
        released.equals(started), "every attempt is released", started + " against " + released);
  }
}
