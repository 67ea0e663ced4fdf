package dev.antiphon.internal.cli;

import dev.antiphon.internal.settings.Setting;
import dev.antiphon.media.StreamException;
import java.util.List;

/// Names the settings that may be behind a provider's failure.
@FunctionalInterface
interface Suspects {
  List<Setting<?>> behind(StreamException failure);
}
