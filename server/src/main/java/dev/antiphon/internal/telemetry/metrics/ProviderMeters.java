package dev.antiphon.internal.telemetry.metrics;

import static dev.antiphon.internal.telemetry.metrics.Family.single;

import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.telemetry.LogRedaction;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.StreamException;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.concurrent.Callable;

/// Counts what providers are used for, and how often they fail.
public final class ProviderMeters {
  private final LogRedaction redaction;
  private final Map<Stage, Counter> stageErrors;
  private final Counter endOfTurnErrors;
  private final Counter interruptionErrors;
  private final Counter reconnects;
  private final Counter inputTokens;
  private final Counter outputTokens;
  private final Counter transcribed;
  private final Counter characters;

  public ProviderMeters(MeterRegistry registry, LogRedaction redaction) {
    this.redaction = redaction;
    var errors = new Family(registry, "antiphon.provider.errors", "Failures of a stage", "stage");
    stageErrors =
        Map.of(
            Stage.RECOGNITION, errors.of("recognition"),
            Stage.AGENT, errors.of("agent"),
            Stage.SYNTHESIS, errors.of("synthesis"),
            Stage.SERVICE, errors.of("service"));
    endOfTurnErrors = errors.of("end_of_turn");
    interruptionErrors = errors.of("interruption");
    reconnects =
        single(
            registry,
            "antiphon.provider.reconnects",
            "Connections to a provider that failed and were tried again");
    var tokens = new Family(registry, "antiphon.usage.tokens", "Tokens reported", "direction");
    inputTokens = tokens.of("input");
    outputTokens = tokens.of("output");
    transcribed = single(registry, "antiphon.usage.transcribed.seconds", "Speech transcribed");
    characters = single(registry, "antiphon.usage.synthesized.characters", "Text synthesised");
  }

  void count(Observation observation) {
    switch (observation) {
      case Observation.StageFailed(Stage stage, _, _) when stageErrors.containsKey(stage) ->
          stageErrors.get(stage).increment();
      case Observation.Reconnected _ -> reconnects.increment();
      case Observation.Synthesized text -> characters.increment(text.characters());
      case CallEvent.Transcribed speech -> transcribed.increment(speech.seconds());
      case CallEvent.ResponseDone response -> {
        inputTokens.increment(Math.max(0, response.inputTokens()));
        outputTokens.increment(Math.max(0, response.outputTokens()));
      }
      default -> {}
    }
  }

  public EndOfTurnClassifier watchEndOfTurn(EndOfTurnClassifier inner) {
    return new EndOfTurnClassifier() {
      @Override
      public Result classify(EndOfTurnClassifier.Request request) throws Exception {
        return ask(() -> inner.classify(request), endOfTurnErrors);
      }

      @Override
      public boolean isInstant() {
        return inner.isInstant();
      }
    };
  }

  public InterruptionClassifier watchInterruption(InterruptionClassifier inner) {
    return new InterruptionClassifier() {
      @Override
      public Verdict classify(InterruptionClassifier.Request request) throws Exception {
        return ask(() -> inner.classify(request), interruptionErrors);
      }

      @Override
      public boolean isInstant() {
        return inner.isInstant();
      }
    };
  }

  /// The coordinator logs what is thrown. An interrupt means that it withdrew the question.
  private <T> T ask(Callable<T> question, Counter errors) throws Exception {
    try {
      return question.call();
    } catch (Exception e) {
      if (!(e instanceof InterruptedException) && !Thread.currentThread().isInterrupted()) {
        errors.increment();
      }
      if (e instanceof StreamException known) {
        Chunk.Failure failure = known.failure();
        throw new StreamException(
            redaction.describe(failure.message()), failure.code(), failure.retryable(), e);
      }
      throw e instanceof InterruptedException ? e : (Exception) redaction.redact(e);
    }
  }
}
