package dev.antiphon.internal.assembly;

import dev.antiphon.internal.call.admission.Calls;
import dev.antiphon.internal.dialect.realtime.Resumes;
import dev.antiphon.internal.dialect.realtime.StoredSettings;
import dev.antiphon.internal.journal.Journal;
import dev.antiphon.internal.journal.JournalSink;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;

/// Joins calls to the journal.
final class Resumption {
  private Resumption() {}

  static Resumes join(Settings settings, Calls calls, Journal journal) {
    if (journal.equals(Journal.NONE)) {
      return Resumes.NONE;
    }
    calls.recordIn(JournalSink.in(journal, StoredSettings::of));
    return new Resumes(journal, settings.get(Setting.RESUME_WINDOW));
  }
}
