package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.Attempt;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Phrase;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.Tier;
import dev.antiphon.providers.internal.session.Failure;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Retries keep to the budget and to `Retry-After`, nothing is said twice, and a caller with only
/// sound to go by is not left in silence.
final class RecoveryCheck extends Check {
  private static final long LONGEST_SILENCE_MILLIS = 2_200;
  private static final int MAX_TRIES = 6;

  private final boolean voiceOnly;
  private final boolean fills;
  private final Set<String> said = new HashSet<>();

  /// A request is named by its model request or its sentence's token.
  private final Map<Long, Object> requestOfAttempt = new HashMap<>();

  private final Map<Object, Integer> tries = new HashMap<>();
  private final Map<List<Object>, Long> notBefore = new HashMap<>();

  private boolean spokenReplies;

  /// The active spoken response while it has been asked for and has nothing queued, and since when.
  private String silentResponse;

  private long silentSince = Long.MAX_VALUE;
  private Object unanswered;

  RecoveryCheck(CallSimulator call) {
    voiceOnly = call.kind instanceof CallSetup.Stages stages && stages.voiceOnly();
    fills = voiceOnly && ((CallSetup.Stages) call.kind).slowToolDelay().isPositive();
    spokenReplies = call.options.reply().spoken();
  }

  @Override
  void input(Input input) {
    require(
        step.now().millis() - LONGEST_SILENCE_MILLIS <= silentSince,
        "a silent reply is filled",
        silentResponse);
    if (input instanceof Input.Configured configured) {
      spokenReplies = configured.options().reply().spoken();
      unanswered = spokenReplies ? unanswered : null;
    } else if (input instanceof Input.Ended) {
      endSilence();
    }
  }

  private void endSilence() {
    silentResponse = null;
    silentSince = Long.MAX_VALUE;
  }

  @Override
  void effect(Effect effect) {
    switch (effect) {
      case Effect.AskModel ask -> asked(ask.attempt(), ask.request(), ask.tier());
      case Effect.Synthesize ask when !tokens(ask.text()).isEmpty() ->
          asked(ask.attempt(), tokens(ask.text()), ask.tier());
      case Effect.AskAgent ask when ask.spoken() && silentResponse != null ->
          silentSince = Math.min(silentSince, step.now().millis());
      case Effect.CloseSpeech _ -> endSilence(); // It has failed, and the apology follows.
      case Effect.QueueSentence sentence -> {
        endSilence();
        for (String token : tokens(sentence.caption())) {
          require(said.add(token), "nothing is said twice", token);
        }
      }
      case Effect.QueuePhrase(_, Phrase phrase, _, _) -> {
        require(voiceOnly, "a client gets errors, and no recordings", phrase);
        endSilence();
        unanswered = phrase.kind() == Phrase.Kind.FILLER ? unanswered : null;
      }
      default -> {}
    }
  }

  private void asked(long attempt, Object request, Tier tier) {
    requestOfAttempt.put(attempt, request);
    require(tries.merge(request, 1, Integer::sum) <= MAX_TRIES, "attempts are few", request);
    long earliest = notBefore.getOrDefault(List.of(request, tier), 0L);
    require(step.now().millis() >= earliest, "Retry-After is honoured", request);
  }

  @Override
  void observation(Observation observation) {
    switch (observation) {
      case Observation.AttemptStarted(Attempt attempt) when attempt.retry() ->
          require(
              step.now().providers().mayRetry(attempt.stage(), attempt.tier()),
              "a retry is within the budget",
              attempt);
      case Observation.AttemptEnded(Attempt attempt, _, Failure failure)
          when failure != null && requestOfAttempt.containsKey(attempt.id()) ->
          notBefore.merge(
              List.of(requestOfAttempt.get(attempt.id()), attempt.tier()),
              step.now().millis() + failure.retryAfter().toMillis(),
              Math::max);
      case CallEvent.ResponseCreated created when fills && created.request().options().spoken() ->
          silentResponse = created.responseId();
      case CallEvent.MessageStarted started
          when started.part().responseId().equals(silentResponse)
              && silentSince == Long.MAX_VALUE ->
          endSilence(); // It was prepared, and may have its audio already.
      case CallEvent.ResponseDone done -> done(done);
      case Observation.StageFailed failed
          when failed.stage() == Stage.RECOGNITION && spokenReplies ->
          unanswered = failed;
      default -> {}
    }
  }

  private void done(CallEvent.ResponseDone done) {
    if (done.responseId().equals(silentResponse)) {
      endSilence();
    }
    boolean isAside = done.request().outOfBand() && List.of().equals(done.request().context());
    if (!isAside && (done.request().options().spoken() || !done.request().outOfBand())) {
      unanswered = done.outcome() == CallEvent.Outcome.FAILED && spokenReplies ? done : null;
    }
  }

  @Override
  String waitingFor() {
    return voiceOnly && unanswered != null ? "an apology for " + unanswered : null;
  }
}
