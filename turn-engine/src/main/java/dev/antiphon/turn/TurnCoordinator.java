package dev.antiphon.turn;

import static java.util.Objects.requireNonNull;

import dev.antiphon.turn.internal.CoordinatedTurnManager;
import dev.antiphon.turn.internal.CoordinatorConfig;
import dev.antiphon.turn.internal.CoordinatorWarmUp;
import dev.antiphon.turn.internal.core.Tunable;
import dev.antiphon.turn.internal.core.Tuning;
import dev.antiphon.turn.internal.language.LocalClassifiers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The turn manager that listens to the words, and to how they were said: it waits out a pause in
/// an unfinished sentence, talks on through "mm-hmm", and stops for "stop".
///
/// Classifiers supply evidence, a [TurnPolicy] weighs it, and only the coordinator acts. It never
/// closes its classifiers: they belong to whoever made them.
public final class TurnCoordinator implements TurnManagerProvider {
  static {
    CoordinatorWarmUp.run();
  }

  private final CoordinatorConfig config;

  private TurnCoordinator(CoordinatorConfig config) {
    this.config = config;
  }

  public static Builder builder() {
    return new Builder();
  }

  @Override
  public String name() {
    return "coordinator";
  }

  @Override
  public Duration speechGap() {
    return Duration.ofMillis(256);
  }

  @Override
  public TurnManager open(TurnContext context) {
    return new CoordinatedTurnManager(config, context);
  }

  /// Each method throws [IllegalArgumentException] for a value out of range. No duration may be
  /// longer than an hour.
  public static final class Builder {
    private EndOfTurnClassifier endOfTurn = LocalClassifiers.endOfTurn();
    private InterruptionClassifier interruption = LocalClassifiers.interruption();
    private Supplier<TurnPolicy> policy = TurnPolicy::standard;
    private Tuning tuning = Tuning.DEFAULTS;
    private @Nullable Path recordings;

    private Builder() {}

    /// By default the built-in rules for English and Chinese.
    public Builder endOfTurn(EndOfTurnClassifier classifier) {
      endOfTurn = requireNonNull(classifier);
      return this;
    }

    /// By default the built-in rules for English and Chinese.
    public Builder interruption(InterruptionClassifier classifier) {
      interruption = requireNonNull(classifier);
      return this;
    }

    /// Asked once for each call. By default [TurnPolicy#standard].
    public Builder policy(Supplier<TurnPolicy> factory) {
      policy = requireNonNull(factory);
      return this;
    }

    /// The wait after a sentence that is surely unfinished, or seems so and has no acoustic vote,
    /// unless the client asks for another; 3 s.
    public Builder incompleteWait(Duration wait) {
      return set(Tunable.INCOMPLETE_WAIT, wait);
    }

    /// With no acoustic vote, the wait after a sentence that may be finished; 300 ms.
    public Builder uncertainWait(Duration wait) {
      return set(Tunable.UNCERTAIN_WAIT, wait);
    }

    /// From the end of speech, the wait when its sound and its text both say that the turn is over;
    /// 500 ms. It doubles for each that does not.
    public Builder voteWait(Duration wait) {
      return set(Tunable.VOTE_WAIT, wait);
    }

    /// How long without new text counts as a stop when the detector has heard no speech; 1 s.
    public Builder textIdle(Duration idle) {
      return set(Tunable.TEXT_IDLE, idle);
    }

    /// How long speech over the assistant may last, unjudged, before playback pauses; 300 ms.
    public Builder pauseDelay(Duration delay) {
      return set(Tunable.PAUSE_DELAY, delay);
    }

    /// How long an input may go without new text before it is moved on; 10 s.
    public Builder recoveryTimeout(Duration timeout) {
      return set(Tunable.RECOVERY_TIMEOUT, timeout);
    }

    /// How long the recogniser may take over each final transcript; 10 s.
    public Builder finalTimeout(Duration timeout) {
      return set(Tunable.FINAL_TIMEOUT, timeout);
    }

    /// How long the call may take to start a response, or to confirm that one has stopped; 10 s.
    public Builder acknowledgementTimeout(Duration timeout) {
      return set(Tunable.ACKNOWLEDGEMENT_TIMEOUT, timeout);
    }

    /// The bound on one end-of-turn request, whatever the classifier's own; 5 s.
    public Builder endOfTurnTimeout(Duration timeout) {
      return set(Tunable.END_OF_TURN_TIMEOUT, timeout);
    }

    /// The bound on one interruption request, whatever the classifier's own; 2 s.
    public Builder interruptionTimeout(Duration timeout) {
      return set(Tunable.INTERRUPTION_TIMEOUT, timeout);
    }

    /// An end-of-turn result below this counts as uncertain; 0.8.
    public Builder endOfTurnConfidence(double least) {
      return set(Tunable.END_OF_TURN_CONFIDENCE, least);
    }

    /// An interruption verdict below this counts as uncertain; 0.8.
    public Builder interruptionConfidence(double least) {
      return set(Tunable.INTERRUPTION_CONFIDENCE, least);
    }

    /// What a classifier's backchannel must also reach for the assistant to talk on; 0.95.
    public Builder backchannelConfidence(double least) {
      return set(Tunable.BACKCHANNEL_CONFIDENCE, least);
    }

    /// How many lines of history a classifier is shown; 8.
    public Builder historyMessages(int most) {
      return set(Tunable.HISTORY_MESSAGES, most);
    }

    /// How many code points of history a classifier is shown; 4000.
    public Builder historyCharacters(int most) {
      return set(Tunable.HISTORY_CHARACTERS, most);
    }

    /// Writes each call's events and decisions, with all that was said, to a file in this folder,
    /// for `antiphon replay`. Off by default.
    public Builder recordTo(Path folder) {
      recordings = requireNonNull(folder);
      return this;
    }

    private Builder set(Tunable tunable, Duration value) {
      return set(tunable, (double) TimeUnit.MILLISECONDS.convert(value));
    }

    private Builder set(Tunable tunable, double value) {
      tuning = tuning.with(tunable, value);
      return this;
    }

    public TurnCoordinator build() {
      return new TurnCoordinator(
          new CoordinatorConfig(endOfTurn, interruption, policy, tuning, recordings));
    }
  }
}
