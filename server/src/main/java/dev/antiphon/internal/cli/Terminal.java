package dev.antiphon.internal.cli;

import dev.antiphon.internal.settings.Settings;
import dev.antiphon.internal.settings.Sources;
import java.io.PrintWriter;
import java.util.Map;
import java.util.regex.Pattern;

/// What a command reads its settings from and prints to.
record Terminal(Sources sources, PrintWriter out, PrintWriter err) {
  private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]+");

  Settings settings(Map<String, String> flags) {
    return Settings.read(sources.with(flags), warning -> note("warning: " + warning));
  }

  /// For a command that must run whatever the settings that it does not use.
  Settings settingsAsNeeded() {
    return Settings.readLazily(sources, warning -> note("warning: " + warning));
  }

  void print(String result) {
    out.println(oneLine(result));
  }

  void note(String remark) {
    err.println(oneLine(remark));
  }

  void error(String problem) {
    note("error: " + problem);
  }

  /// Keeps a caller's or a provider's text from forging lines or steering the terminal.
  static String oneLine(String text) {
    return CONTROLS.matcher(text).replaceAll(" ");
  }
}
