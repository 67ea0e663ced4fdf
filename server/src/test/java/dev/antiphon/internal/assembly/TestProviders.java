package dev.antiphon.internal.assembly;

import dev.antiphon.internal.settings.SettingSources;
import java.util.Map;
import java.util.function.Consumer;

/// The built-in vendors' providers, with validated settings.
public final class TestProviders {
  private TestProviders() {}

  public static Providers of(Map<String, String> given) {
    return of(SettingSources.of(given), _ -> {});
  }

  public static Providers of(SettingSources sources, Consumer<String> warnings) {
    return new Providers(sources, Vendors.all(), CustomParts.NONE, warnings).validated();
  }
}
