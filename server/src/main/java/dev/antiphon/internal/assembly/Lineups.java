package dev.antiphon.internal.assembly;

import dev.antiphon.internal.console.PipelineInfo;
import dev.antiphon.internal.console.PipelineInfo.Stage;
import dev.antiphon.internal.settings.ClassifierSettings;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.turn.TurnManagerProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Names a server's parts for its callers. Unlike the log's lines, these leave addresses out.
final class Lineups {
  private static final String CUSTOM = "custom";

  private Lineups() {}

  static PipelineInfo of(Settings settings, OwnParts own) {
    var stages = new ArrayList<Stage>();
    if (settings.isCascade()) {
      stages.add(
          service("recognition", own.recognizer(), settings::recognition, Setting.ASR, settings));
      stages.addAll(turns(settings, own));
      Supplier<String> agent =
          () -> settings.find(Setting.LLM.baseUrl()).isPresent() ? Providers.OPENAI : "demo";
      stages.add(service("agent", own.agents(), agent, Setting.LLM, settings));
      stages.add(
          service("synthesis", own.synthesizer(), settings::synthesis, Setting.TTS, settings));
    }
    return new PipelineInfo(settings.get(Setting.PIPELINE), List.copyOf(stages));
  }

  private static Stage service(
      String job,
      @Nullable Object own,
      Supplier<String> configured,
      Setting.Service service,
      Settings settings) {
    String provider = own == null ? configured.get() : CUSTOM;
    String model =
        provider.equals(Providers.OPENAI) ? settings.find(service.model()).orElse("") : "";
    return new Stage(job, provider, model);
  }

  private static List<Stage> turns(Settings settings, OwnParts own) {
    Optional<TurnManagerProvider> other =
        Optional.ofNullable(own.turnManager()).or(settings::turnManager);
    if (other.isPresent()) {
      return List.of(new Stage("turns", other.get().name(), ""));
    }
    var classifiers = new ClassifierSettings(settings);
    return List.of(
        classifier("end_of_turn", own.endOfTurn(), classifiers::endOfTurn),
        classifier("interruption", own.interruption(), classifiers::interruption));
  }

  private static Stage classifier(
      String job, @Nullable Object own, Supplier<Optional<ClassifierSettings.Remote>> configured) {
    if (own != null) {
      return new Stage(job, CUSTOM, "");
    }
    return configured
        .get()
        .map(remote -> new Stage(job, remote.provider(), remote.model()))
        .orElse(new Stage(job, Providers.LOCAL, ""));
  }
}
