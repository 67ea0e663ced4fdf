package dev.antiphon.turn.internal.core;

import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnPolicy;
import java.util.Optional;
import java.util.stream.Stream;

/// The policies that can be chosen by name.
public enum BuiltInPolicy implements TurnPolicy {
  STANDARD("standard", Admission.NOW, Admission.NOW),
  HOLD("hold", Admission.NEVER, Admission.LATER);

  private final String key;
  private final Admission ignored;
  private final Admission uncertain;

  BuiltInPolicy(String key, Admission ignored, Admission uncertain) {
    this.key = key;
    this.ignored = ignored;
    this.uncertain = uncertain;
  }

  public static Optional<TurnPolicy> named(String key) {
    return Stream.of(values()).filter(it -> it.key.equals(key)).findAny().map(it -> it);
  }

  /// Its name in settings and recordings.
  public String key() {
    return key;
  }

  @Override
  public Disposition dispose(InterruptionClassifier.Verdict verdict) {
    return switch (verdict.label()) {
      case CORRECTION, INTERRUPT -> new Disposition(true, Admission.NOW);
      case STOP -> new Disposition(true, Admission.NEVER);
      case BACKCHANNEL -> new Disposition(false, Admission.NEVER);
      case IGNORE -> new Disposition(false, ignored);
      case UNCERTAIN -> new Disposition(false, uncertain);
    };
  }
}
