package dev.antiphon.internal.assembly;

import dev.antiphon.internal.journal.Journal;
import dev.antiphon.internal.settings.Settings;

/// Opens the journal that the settings name.
final class Journals {
  private Journals() {}

  static Journal open(Settings settings) {
    return Journal.NONE;
  }
}
