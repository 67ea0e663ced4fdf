package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.Tier;
import java.util.Set;

/// What all calls have learnt of the providers.
///
/// @param down those whose breaker is open
/// @param overBudget those that have been retried as much as they may be for now
public record Availability(Set<Key> down, Set<Key> overBudget) {
  public static final Availability ALL = new Availability(Set.of(), Set.of());

  /// Names one provider.
  public record Key(Stage stage, Tier tier) {}

  public boolean isDown(Stage stage, Tier tier) {
    return down.contains(new Key(stage, tier));
  }

  boolean mayRetry(Stage stage, Tier tier) {
    return !overBudget.contains(new Key(stage, tier));
  }
}
