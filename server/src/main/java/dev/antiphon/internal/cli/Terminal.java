package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.CustomParts;
import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.settings.SettingSources;
import dev.antiphon.internal.vendor.Vendor;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/// What a command reads its settings from and prints to.
record Terminal(SettingSources sources, List<Vendor> vendors, PrintWriter out, PrintWriter err) {
  private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]+");

  /// The providers that the settings and these flags choose, not yet validated.
  Providers providers(Map<String, String> flags) {
    return new Providers(
        sources.with(flags), vendors, CustomParts.NONE, warning -> note("warning: " + warning));
  }

  /// For a command that must run whatever the settings that it does not use.
  Providers providersAsNeeded() {
    Providers providers = providers(Map.of());
    providers.settings().validateSources();
    return providers;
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
