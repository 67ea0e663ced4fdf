package dev.antiphon.internal.cli;

import dev.antiphon.internal.settings.Setting;
import dev.antiphon.media.StreamException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/// Names the settings that may be behind a provider's failure.
@FunctionalInterface
interface Suspects {
  List<Setting<?>> behind(StreamException failure);

  /// What to tell the user, or nothing.
  default String advice(StreamException failure) {
    List<Setting<?>> settings = behind(failure);
    return settings.isEmpty()
        ? ""
        : settings.stream().map(Setting::name).collect(Collectors.joining(" and ", "Check ", "."));
  }

  /// These suspects, with a remedy that takes the place of their advice where it is not empty.
  default Suspects with(Function<StreamException, String> remedy) {
    Suspects plain = this;
    return new Suspects() {
      @Override
      public List<Setting<?>> behind(StreamException failure) {
        return plain.behind(failure);
      }

      @Override
      public String advice(StreamException failure) {
        String known = remedy.apply(failure);
        return known.isEmpty() ? plain.advice(failure) : known;
      }
    };
  }
}
