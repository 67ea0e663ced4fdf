package dev.antiphon.internal.assembly;

import static java.lang.System.Logger.Level.INFO;

import dev.antiphon.internal.assembly.Classifiers.Chosen;
import dev.antiphon.internal.settings.ClassifierSettings;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.telemetry.metrics.ProviderMeters;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnCoordinator;
import dev.antiphon.turn.TurnManagerProvider;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.internal.core.BuiltInPolicy;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Makes the turn manager of `semantic_vad` calls.
public final class Turns {
  private static final System.Logger LOG = System.getLogger(Turns.class.getName());
  private static final String OWN = "this program's own";
  private static final Duration SHORTEST_FINAL_WAIT = Duration.ofSeconds(10);

  /// Lets a remote classifier miss its own deadline first, since it can name the cause.
  private static final Duration GRACE = Duration.ofMillis(50);

  private Turns() {}

  /// The manager that the embedder or the settings choose, which is named in the log.
  static TurnManagerProvider choose(
      Settings settings, Classifiers classifiers, OwnParts own, ProviderMeters meters) {
    Optional<TurnManagerProvider> other =
        Optional.ofNullable(own.turnManager()).or(settings::turnManager);
    if (other.isPresent()) {
      String name = other.get().name();
      if (own.endOfTurn() != null || own.interruption() != null || own.policy() != null) {
        throw new IllegalStateException(
            "The builder's classifiers and policy are for the coordinator that %s chooses, but the turn manager is %s"
                .formatted(Setting.TURN_MANAGER, name));
      }
      LOG.log(INFO, "Turn manager: " + name);
      return other.get();
    }
    Chosen<EndOfTurnClassifier> endOfTurn = ownOr(own.endOfTurn(), classifiers::endOfTurn);
    Chosen<InterruptionClassifier> interruption =
        ownOr(own.interruption(), classifiers::interruption);
    TurnCoordinator.Builder coordinator =
        coordinator(settings, endOfTurn, interruption)
            .endOfTurn(meters.watchEndOfTurn(endOfTurn.classifier()))
            .interruption(meters.watchInterruption(interruption.classifier()));
    Optional.ofNullable(own.policy()).ifPresent(coordinator::policy);
    Duration recognition = settings.get(Setting.ASR.timeout());
    coordinator.finalTimeout(Collections.max(List.of(recognition, SHORTEST_FINAL_WAIT)));

    String policy = own.policy() == null ? "the " + settings.get(Setting.TURN_POLICY) : OWN;
    LOG.log(INFO, "Turn manager: coordinator, with " + policy + " policy");
    LOG.log(INFO, "End of turn: " + endOfTurn.description());
    LOG.log(INFO, "Interruption: " + interruption.description());
    settings
        .find(Setting.RECORDING_DIR)
        .ifPresent(folder -> LOG.log(INFO, "Recording each call's turns in " + folder));
    return coordinator.build();
  }

  /// The coordinator as the settings describe it, with these classifiers.
  public static TurnCoordinator.Builder coordinator(
      Settings settings,
      Chosen<EndOfTurnClassifier> endOfTurn,
      Chosen<InterruptionClassifier> interruption) {
    var limits = new ClassifierSettings(settings);
    TurnPolicy policy = BuiltInPolicy.named(settings.get(Setting.TURN_POLICY)).orElseThrow();
    Duration grace = interruption.origin() == null ? Duration.ZERO : GRACE;
    TurnCoordinator.Builder coordinator =
        TurnCoordinator.builder()
            .endOfTurn(endOfTurn.classifier())
            .interruption(interruption.classifier())
            .policy(() -> policy)
            .incompleteWait(settings.get(Setting.INCOMPLETE_WAIT))
            .uncertainWait(settings.get(Setting.UNCERTAIN_WAIT))
            .pauseDelay(settings.get(Setting.PAUSE_DELAY))
            .recoveryTimeout(settings.get(Setting.RECOVERY_TIMEOUT))
            .endOfTurnTimeout(settings.get(Setting.EOT_TIMEOUT))
            .interruptionTimeout(limits.interruptionTimeout().plus(grace))
            .endOfTurnConfidence(limits.endOfTurnConfidence())
            .interruptionConfidence(settings.get(Setting.INTERRUPTION_CONFIDENCE))
            .backchannelConfidence(settings.get(Setting.BACKCHANNEL_CONFIDENCE))
            .historyMessages(settings.get(Setting.HISTORY_MESSAGES))
            .historyCharacters(settings.get(Setting.HISTORY_CHARS));
    settings.find(Setting.RECORDING_DIR).ifPresent(coordinator::recordTo);
    return coordinator;
  }

  private static <T> Chosen<T> ownOr(@Nullable T own, Supplier<Chosen<T>> configured) {
    return own == null ? configured.get() : new Chosen<>(own, OWN, null);
  }
}
