package dev.antiphon.internal.settings;

import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Where settings come from, strongest first.
///
/// @param given flags or the builder's calls; the prefix of a name is optional
/// @param environment the process's variables
/// @param file the `.env` file, which need not exist, or null to read none
public record SettingSources(
    Map<String, String> given, Map<String, String> environment, @Nullable Path file) {

  /// Only what the caller gives.
  public static SettingSources of(Map<String, String> given) {
    return new SettingSources(given, Map.of(), null);
  }

  /// This process's environment and the `.env` in its working directory.
  public static SettingSources ofProcess() {
    return new SettingSources(Map.of(), System.getenv(), Path.of(".env"));
  }

  public SettingSources with(Map<String, String> flags) {
    return new SettingSources(flags, environment, file);
  }
}
