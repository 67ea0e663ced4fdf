package dev.antiphon.internal.call;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// A stage's provider, and its fallback if it has one.
public record Tiers<T>(T primary, @Nullable T fallback) {
  public static <T> Tiers<T> only(T primary) {
    return new Tiers<>(primary, null);
  }

  public T get(Tier tier) {
    return tier == Tier.PRIMARY ? primary : requireNonNull(fallback);
  }

  /// The tiers that there are, in order.
  public List<Tier> tiers() {
    return fallback == null ? List.of(Tier.PRIMARY) : List.of(Tier.values());
  }

  public List<T> all() {
    return tiers().stream().map(this::get).toList();
  }

  public <R> Tiers<R> map(Function<T, R> mapper) {
    return new Tiers<>(mapper.apply(primary), fallback == null ? null : mapper.apply(fallback));
  }
}
