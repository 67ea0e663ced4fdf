package dev.antiphon.providers.internal.local.english;

import java.util.Map;
import java.util.ResourceBundle;
import java.util.stream.Collectors;

/// The tables in `spoken-forms.properties`.
final class SpokenForms {
  private SpokenForms() {}

  /// What is said, by what is written.
  static Map<String, String> table(String name) {
    var all = ResourceBundle.getBundle(SpokenForms.class.getPackageName() + ".spoken-forms");
    return all.keySet().stream()
        .filter(key -> key.startsWith(name + "."))
        .collect(Collectors.toUnmodifiableMap(key -> key.split("\\.", 2)[1], all::getString));
  }
}
