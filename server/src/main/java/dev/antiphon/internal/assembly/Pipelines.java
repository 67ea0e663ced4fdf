package dev.antiphon.internal.assembly;

import static java.lang.System.Logger.Level.INFO;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.CallInfo;
import dev.antiphon.internal.call.core.SlowToolAck;
import dev.antiphon.internal.call.runtime.Pipeline;
import dev.antiphon.internal.call.stages.CascadeStages;
import dev.antiphon.internal.call.stages.Cascades;
import dev.antiphon.internal.call.stages.service.SpeechService;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.telemetry.metrics.ProviderMeters;
import dev.antiphon.media.internal.text.SentenceSplitter;
import dev.antiphon.turn.TurnManagerProvider;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Loads the pipeline that the settings name, and says what it is made of.
final class Pipelines {
  private static final System.Logger LOG = System.getLogger(Pipelines.class.getName());

  private Pipelines() {}

  /// @param atClose takes what must run when the server closes
  static Pipeline.Factory open(
      Providers providers, OwnParts own, ProviderMeters meters, Consumer<Runnable> atClose) {
    if (providers.settings().isCascade()) {
      var cascades = new Cascades(stages(providers, own, meters));
      atClose.accept(cascades::close);
      return cascades;
    }
    SpeechService service = providers.doubao().service();
    if (!own.equals(OwnParts.NONE)) {
      throw new IllegalStateException(
          "The builder's agent, providers and turn-taking are for the cascade, but %s chooses %s"
              .formatted(Setting.PIPELINE, service.name()));
    }
    LOG.log(INFO, "Pipeline: " + service.name());
    SentenceSplitter.load(); // For subtitles.
    return service.relays(providers.stallTimeout());
  }

  private static CascadeStages stages(Providers providers, OwnParts own, ProviderMeters meters) {
    providers.prepareVoiceModel();
    Settings settings = providers.settings();
    TurnManagerProvider turns = Turns.choose(settings, providers.classifiers(), own, meters);
    Function<CallInfo, Agent> models = providers.models();
    var synthesizer =
        new FutureTask<>(
            () -> Objects.requireNonNullElseGet(own.synthesizer(), providers::synthesizer));
    Thread loader = Thread.ofVirtual().name("load-synthesizer").start(synthesizer);
    try {
      var stages =
          new CascadeStages(
              providers::newVoiceModel,
              Objects.requireNonNullElseGet(own.recognizer(), providers::recognizer),
              synthesizer.get(), // Each step of a load has its own deadline.
              Objects.requireNonNullElse(own.agents(), CallInfo::model),
              models,
              turns,
              providers.stallTimeout(),
              new SlowToolAck(
                  settings.get(Setting.SLOW_TOOL_ACK_DELAY),
                  settings.find(Setting.SLOW_TOOL_ACK_TEXT).orElse("")),
              settings.find(Setting.ASR_LANGUAGE).orElse(""));
      LOG.log(INFO, "Voice detection: " + providers.describeVoiceModel());
      announce("Recognition", own.recognizer(), providers::describeRecognizer);
      announce("Agent", own.agents(), providers::describeModel);
      announce("Synthesis", own.synthesizer(), providers::describeSynthesizer);
      return stages;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while starting", e);
    } finally {
      loader.interrupt();
    }
  }

  private static void announce(String stage, @Nullable Object own, Supplier<String> configured) {
    LOG.log(INFO, stage + ": " + (own == null ? configured.get() : "this program's own"));
  }
}
