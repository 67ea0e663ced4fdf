package dev.antiphon.internal.settings;

import java.net.URI;
import java.time.Duration;
import java.util.List;

/// The settings that a stage has, whichever vendor serves it. A vendor reads them only through
/// these records, so a second set under another prefix needs no change to any vendor.
public final class StageSettings {
  /// Where a remote service is, and how it is asked.
  public record Service(
      Setting<URI> baseUrl,
      Setting<String> model,
      Setting<String> apiKey,
      Setting<Duration> timeout) {}

  public record Recognition(
      Setting<String> provider,
      Service service,
      Setting<String> language,
      Setting<List<String>> keyTerms) {}

  public record Chat(
      Service service,
      Setting<String> extraBody,
      Setting<Integer> historyChars,
      Setting<Boolean> callControl) {}

  public record Synthesis(
      Setting<String> provider,
      Service service,
      Setting<String> voice,
      Setting<String> language,
      Setting<String> format,
      Setting<Integer> sampleRate) {}

  /// For one of the two turn questions.
  public record Classifier(Setting<String> provider, Setting<Duration> timeout) {}

  private StageSettings() {}

  public static Recognition recognition(SettingTable table, String prefix) {
    return new Recognition(
        table.of(prefix + "_PROVIDER", SettingType.choice()),
        service(table, prefix),
        table.of(prefix + "_LANGUAGE", SettingType.language()),
        table.of(prefix + "_KEY_TERMS", SettingType.phrases()));
  }

  /// What is said does not depend on who hears it, so those settings default to the primary's.
  static Recognition fallback(SettingTable table, String prefix, Recognition primary) {
    return new Recognition(
        table.of(prefix + "_PROVIDER", SettingType.choice()),
        service(table, prefix),
        table.overriding(prefix + "_LANGUAGE", primary.language()),
        table.overriding(prefix + "_KEY_TERMS", primary.keyTerms()));
  }

  public static Chat chat(SettingTable table, String prefix) {
    return new Chat(
        service(table, prefix),
        table.of(prefix + "_EXTRA_BODY", SettingType.chatFields()),
        table.of(prefix + "_HISTORY_CHARS", SettingType.number(100, 2_000_000), "100000"),
        table.of(prefix + "_CALL_CONTROL", SettingType.flag(), "false"));
  }

  public static Synthesis synthesis(SettingTable table, String prefix) {
    return new Synthesis(
        table.of(prefix + "_PROVIDER", SettingType.choice()),
        service(table, prefix),
        table.of(prefix + "_VOICE", SettingType.text()),
        table.of(prefix + "_LANGUAGE", SettingType.language()),
        table.of(prefix + "_FORMAT", SettingType.oneOf("pcm", "wav")),
        table.of(prefix + "_SAMPLE_RATE", SettingType.number(8_000, 192_000)));
  }

  private static Service service(SettingTable table, String prefix) {
    return new Service(
        table.of(prefix + "_BASE_URL", SettingType.baseUrl()),
        table.of(prefix + "_MODEL", SettingType.text()),
        table.of(prefix + "_API_KEY", SettingType.key()),
        table.of(prefix + "_TIMEOUT_MS", SettingType.millis(100, 600_000), "10000"));
  }
}
