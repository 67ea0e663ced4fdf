package dev.antiphon.internal.assembly;

import dev.antiphon.internal.call.Calls;
import dev.antiphon.internal.journal.Journal;
import dev.antiphon.internal.realtime.Resumes;
import dev.antiphon.internal.settings.Settings;

/// Joins calls to the journal.
final class Resumption {
  private Resumption() {}

  static Resumes join(Settings settings, Calls calls, Journal journal) {
    return Resumes.NONE;
  }
}
