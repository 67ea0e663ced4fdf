package dev.antiphon.internal.assembly;

import dev.antiphon.internal.settings.ClassifierSettings;
import dev.antiphon.internal.settings.ClassifierSettings.Remote;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.providers.internal.classify.RemoteClassifiers;
import dev.antiphon.providers.internal.classify.RemoteModel;
import dev.antiphon.providers.internal.openai.ModelList;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.internal.language.LocalClassifiers;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/// The classifiers that the settings choose. Each is made only when it is asked for, and any thread
/// may ask.
public final class Classifiers implements AutoCloseable {
  private static final String LOCAL = "local";

  /// A classifier, and how to speak of it.
  ///
  /// @param classifier the classifier
  /// @param description for people, with no key
  /// @param origin the settings of its service, or null if it runs in the process
  public record Chosen<T>(T classifier, String description, Setting.@Nullable Service origin) {}

  private final Settings settings;
  private final ClassifierSettings choices;
  private @Nullable RemoteClassifiers pool;

  public Classifiers(Settings settings) {
    this.settings = settings;
    this.choices = new ClassifierSettings(settings);
  }

  public Chosen<EndOfTurnClassifier> endOfTurn() {
    return choices
        .endOfTurn()
        .map(remote -> chosen(remote, pool()::endOfTurn))
        .orElseGet(() -> new Chosen<>(LocalClassifiers.endOfTurn(), LOCAL, null));
  }

  public Chosen<InterruptionClassifier> interruption() {
    return choices
        .interruption()
        .map(remote -> chosen(remote, pool()::interruption))
        .orElseGet(() -> new Chosen<>(LocalClassifiers.interruption(), LOCAL, null));
  }

  /// Cancels the requests in flight. Repeats do nothing.
  @Override
  public synchronized void close() {
    if (pool != null) {
      pool.close();
    }
  }

  private synchronized RemoteClassifiers pool() {
    if (pool == null) {
      pool = new RemoteClassifiers(choices.slots(), Setting.DECISION_CONCURRENCY.name());
    }
    return pool;
  }

  private <T> Chosen<T> chosen(Remote remote, BiFunction<RemoteModel, Duration, T> question) {
    RemoteModel model = model(remote);
    return new Chosen<>(question.apply(model, remote.timeout()), model.toString(), remote.origin());
  }

  private RemoteModel model(Remote remote) {
    URI url = remote.baseUrl();
    return switch (remote.provider()) {
      case "qwen-turbo" -> RemoteModel.qwenTurbo(url, remote.apiKey(), remote.model());
      case "bailian" -> RemoteModel.bailian(url, remote.apiKey(), remote.model());
      case "jev" -> RemoteModel.jev(url, remote.apiKey(), remote.model());
      default ->
          RemoteModel.llm(
              url,
              remote.apiKey(),
              choices.leavesModelToServer() ? onlyModelOrDefault(remote) : remote.model(),
              choices.disablesThinking(),
              settings.find(Setting.LLM_EXTRA_BODY).orElse("{}"));
    };
  }

  private String onlyModelOrDefault(Remote remote) {
    List<String> listed =
        ModelList.of(
            remote.baseUrl(),
            settings.find(Setting.LLM.apiKey()),
            settings.get(Setting.LLM.timeout()));
    return listed.size() == 1 ? listed.getFirst() : remote.model();
  }
}
