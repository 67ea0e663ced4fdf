package dev.antiphon.providers.internal.doubao;

import dev.antiphon.media.Usage;
import java.util.function.Consumer;

/// Reports one model's usage to the caller's callback.
public record UsageMeter(String model, Consumer<Usage> callback) {
  private static final System.Logger LOG = System.getLogger(UsageMeter.class.getName());

  /// Drops a report of nothing. A callback that throws does not end the call.
  public void report(
      Usage.Modality modality, Usage.Unit unit, long input, long cachedInput, long output) {
    if (input <= 0 && cachedInput <= 0 && output <= 0) {
      return;
    }
    try {
      callback.accept(new Usage("doubao", model, modality, unit, input, cachedInput, output));
    } catch (RuntimeException e) {
      LOG.log(System.Logger.Level.WARNING, "A usage callback failed", e);
    }
  }
}
