package dev.antiphon.internal.settings;

import java.util.List;

/// Why the server cannot start as configured. The message is for the user: one line a problem, each
/// naming its setting, and never a key.
public final class SettingsException extends IllegalStateException {

  public SettingsException(String problem) {
    super(problem);
  }

  public SettingsException(List<String> problems) {
    super(String.join("\n", problems));
  }

  public SettingsException(String problem, Throwable cause) {
    super(problem, cause);
  }
}
