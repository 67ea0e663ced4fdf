package dev.antiphon.internal.telemetry.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Locale;

/// The counters of one name.
record Family(MeterRegistry registry, String name, String help, List<String> labels) {

  Family(MeterRegistry registry, String name, String help, String... labels) {
    this(registry, name, help, List.of(labels));
  }

  /// The counter with these values of the labels. It is exported, at zero, once it is asked for.
  Counter of(String... values) {
    Counter.Builder counter = Counter.builder(name).description(help);
    for (int i = 0; i < values.length; i++) {
      counter.tag(labels.get(i), values[i]);
    }
    return counter.register(registry);
  }

  /// A counter with no labels.
  static Counter single(MeterRegistry registry, String name, String help) {
    return new Family(registry, name, help).of();
  }

  static String label(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
