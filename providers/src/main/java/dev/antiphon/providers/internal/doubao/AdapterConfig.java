package dev.antiphon.providers.internal.doubao;

import dev.antiphon.media.Usage;
import java.util.function.Consumer;

/// The options that every adapter has. A subclass adds its own, with their defaults.
///
/// **Threads.** Any may read one. Fields are assigned only within [#with], on a copy that nobody
/// else has yet, so a config that has been shared never changes.
public abstract class AdapterConfig<C extends AdapterConfig<C>> implements Cloneable {
  private static final System.Logger LOG = System.getLogger(AdapterConfig.class.getName());

  public final DoubaoAccount account;

  /// What usage is reported under: the model, or the resource id of a service that has no models.
  public String model;

  public Consumer<Usage> usage = _ -> {};

  protected AdapterConfig(DoubaoAccount account, String model) {
    this.account = account;
    this.model = model;
  }

  /// A copy with this change.
  @SuppressWarnings("unchecked") // C is the class of this object.
  public final C with(Consumer<C> change) {
    try {
      C copy = (C) clone();
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  /// Drops a report of nothing. A callback that throws does not end the call.
  public final void reportUsage(
      Usage.Modality modality, Usage.Unit unit, long input, long cachedInput, long output) {
    if (input <= 0 && cachedInput <= 0 && output <= 0) {
      return;
    }
    try {
      usage.accept(new Usage("doubao", model, modality, unit, input, cachedInput, output));
    } catch (RuntimeException e) {
      LOG.log(System.Logger.Level.WARNING, "A usage callback failed", e);
    }
  }
}
