package dev.antiphon.internal.assembly;

import static java.lang.System.Logger.Level.INFO;

import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.settings.SettingsException;
import dev.antiphon.internal.telemetry.metrics.ProviderMeters;
import dev.antiphon.turn.TurnCoordinator;
import dev.antiphon.turn.TurnManagerProvider;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.internal.core.BuiltInPolicy;
import dev.antiphon.turn.internal.core.Tunable;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Consumer;

/// Makes the turn manager of `semantic_vad` calls.
public final class TurnManagers {
  private static final System.Logger LOG = System.getLogger(TurnManagers.class.getName());

  /// Lets a remote classifier miss its own deadline first, since it can name the cause.
  private static final int GRACE_MILLIS = 50;

  private TurnManagers() {}

  /// The manager that the embedder or the settings choose, which is named in the log.
  static TurnManagerProvider choose(Providers providers, ProviderMeters meters) {
    Settings settings = providers.settings();
    CustomParts custom = providers.custom();
    Optional<TurnManagerProvider> other = providers.turnManager();
    if (other.isPresent()) {
      String name = other.get().name();
      if (custom.endOfTurn() != null || custom.interruption() != null || custom.policy() != null) {
        throw new IllegalStateException(
            "The builder's classifiers and policy are for the coordinator that %s chooses, but the turn manager is %s"
                .formatted(Setting.TURN_MANAGER, name));
      }
      LOG.log(INFO, "Turn manager: " + name);
      return other.get();
    }
    TurnCoordinator.Builder coordinator =
        coordinator(providers)
            .endOfTurn(meters.watchEndOfTurn(providers.endOfTurn().create()))
            .interruption(meters.watchInterruption(providers.interruption().create()));
    Optional.ofNullable(custom.policy()).ifPresent(coordinator::policy);
    Duration recognition = settings.get(Setting.ASR.service().timeout());
    if (recognition.toMillis() > Tunable.FINAL_TIMEOUT.byDefault()) {
      coordinator.finalTimeout(recognition);
    }

    String policy =
        custom.policy() == null ? "the " + settings.get(Setting.TURN_POLICY) : Providers.CUSTOM;
    LOG.log(INFO, "Turn manager: coordinator, with " + policy + " policy");
    LOG.log(INFO, "End of turn: " + providers.endOfTurn().describe());
    LOG.log(INFO, "Interruption: " + providers.interruption().describe());
    settings
        .find(Setting.TURN_RECORDING_DIR)
        .ifPresent(folder -> LOG.log(INFO, "Recording each call's turns in " + folder));
    return coordinator.build();
  }

  /// The manager that the settings name, or empty for the coordinator.
  static Optional<TurnManagerProvider> named(Settings settings) {
    var known = new LinkedHashMap<String, Optional<TurnManagerProvider>>();
    known.put(Setting.TURN_MANAGER.byDefault(), Optional.empty());
    Consumer<TurnManagerProvider> add =
        found -> known.putIfAbsent(found.name().toLowerCase(Locale.ROOT), Optional.of(found));
    add.accept(TurnManagerProvider.plain());
    try {
      ServiceLoader.load(TurnManagerProvider.class).forEach(add);
    } catch (ServiceConfigurationError e) {
      throw new SettingsException(
          "A provider for " + Setting.TURN_MANAGER + " did not load: " + e.getMessage(), e);
    }
    settings.requireOneOf(Setting.TURN_MANAGER, known.keySet());
    return Objects.requireNonNull(known.get(settings.get(Setting.TURN_MANAGER)));
  }

  /// The coordinator as the settings describe it. The caller adds the classifiers.
  public static TurnCoordinator.Builder coordinator(Providers providers) {
    TurnCoordinator.Builder coordinator = unrecordedCoordinator(providers);
    providers.settings().find(Setting.TURN_RECORDING_DIR).ifPresent(coordinator::recordTo);
    return coordinator;
  }

  public static TurnCoordinator.Builder unrecordedCoordinator(Providers providers) {
    Settings settings = providers.settings();
    TurnPolicy policy = BuiltInPolicy.named(settings.get(Setting.TURN_POLICY)).orElseThrow();
    return TurnCoordinator.builder()
        .policy(() -> policy)
        .incompleteWait(settings.get(Setting.INCOMPLETE_WAIT))
        .uncertainWait(settings.get(Setting.UNCERTAIN_WAIT))
        .voteWait(settings.get(Setting.VOTE_WAIT))
        .pauseDelay(settings.get(Setting.PAUSE_DELAY))
        .recoveryTimeout(settings.get(Setting.RECOVERY_TIMEOUT))
        .endOfTurnTimeout(settings.get(Setting.EOT_TIMEOUT))
        .interruptionTimeout(interruptionTimeout(providers))
        .endOfTurnConfidence(settings.get(Setting.EOT_CONFIDENCE))
        .interruptionConfidence(settings.get(Setting.INTERRUPTION_CONFIDENCE))
        .backchannelConfidence(settings.get(Setting.BACKCHANNEL_CONFIDENCE))
        .historyMessages(settings.get(Setting.HISTORY_MESSAGES))
        .historyCharacters(settings.get(Setting.HISTORY_CHARS));
  }

  private static Duration interruptionTimeout(Providers providers) {
    long millis = providers.settings().get(Setting.INTERRUPTION.timeout()).toMillis();
    int grace = providers.interruption().service().isPresent() ? GRACE_MILLIS : 0;
    return Duration.ofMillis(Math.min(millis + grace, Tunable.INTERRUPTION_TIMEOUT.most()));
  }
}
