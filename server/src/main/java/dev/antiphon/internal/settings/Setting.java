package dev.antiphon.internal.settings;

import static dev.antiphon.internal.settings.Kind.address;
import static dev.antiphon.internal.settings.Kind.baseUrl;
import static dev.antiphon.internal.settings.Kind.chatFields;
import static dev.antiphon.internal.settings.Kind.file;
import static dev.antiphon.internal.settings.Kind.flag;
import static dev.antiphon.internal.settings.Kind.folder;
import static dev.antiphon.internal.settings.Kind.key;
import static dev.antiphon.internal.settings.Kind.keys;
import static dev.antiphon.internal.settings.Kind.language;
import static dev.antiphon.internal.settings.Kind.millis;
import static dev.antiphon.internal.settings.Kind.number;
import static dev.antiphon.internal.settings.Kind.oneOf;
import static dev.antiphon.internal.settings.Kind.seconds;
import static dev.antiphon.internal.settings.Kind.text;

import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Every setting: its name, its values and its default. `docs/settings.md` says what each does.
public final class Setting<T> {
  static final String PREFIX = "VOICEAGENT_";

  private static final Map<String, Setting<?>> BY_NAME = new LinkedHashMap<>();

  public static final Setting<InetAddress> HOST = of("HOST", address(), "127.0.0.1");
  public static final Setting<Integer> PORT = of("PORT", number(0, 65_535), "8080");
  public static final Setting<Set<String>> API_KEYS = of("API_KEYS", keys());
  public static final Setting<Integer> MAX_CALLS = of("MAX_CALLS", number(1, 100_000), "200");
  public static final Setting<Duration> MAX_CALL_LENGTH =
      of("MAX_CALL_SECONDS", seconds(1, 86_400), "3600");
  public static final Setting<Duration> OUTPUT_LEAD = of("OUTPUT_LEAD_MS", millis(80, 2000), "200");
  public static final Setting<String> OPUS_CODEC =
      of("OPUS_CODEC", oneOf("auto", "libopus", "concentus"), "auto");

  public static final Setting<String> PROFILE = of("PROFILE", oneOf("local"), "local");
  public static final Setting<String> PIPELINE = of("PIPELINE", oneOf("cascade"), "cascade");
  public static final Setting<String> TURN_MANAGER = of("TURN_MANAGER", text(), "plain");

  public static final Setting<String> ASR_PROVIDER = of("ASR_PROVIDER", oneOf("local", "openai"));
  public static final Service ASR = service("ASR");
  public static final Setting<String> ASR_LANGUAGE = of("ASR_LANGUAGE", language());

  public static final Service LLM = service("LLM");
  public static final Setting<String> LLM_EXTRA_BODY = of("LLM_EXTRA_BODY", chatFields());
  public static final Setting<Integer> LLM_HISTORY_CHARS =
      of("LLM_HISTORY_CHARS", number(100, 2_000_000), "100000");
  public static final Setting<Boolean> LLM_CALL_CONTROL = of("LLM_CALL_CONTROL", flag(), "false");

  public static final Setting<String> TTS_PROVIDER = of("TTS_PROVIDER", oneOf("local", "openai"));
  public static final Service TTS = service("TTS");
  public static final Setting<String> TTS_VOICE = of("TTS_VOICE", text());
  public static final Setting<String> TTS_FORMAT = of("TTS_FORMAT", oneOf("pcm", "wav"), "pcm");
  public static final Setting<Integer> TTS_SAMPLE_RATE =
      of("TTS_SAMPLE_RATE", number(8_000, 192_000), "24000");

  public static final Setting<Path> MODEL_DIR = of("MODEL_DIR", folder());
  public static final Setting<Path> VAD_MODEL = of("VAD_MODEL", file());
  public static final Setting<Path> TTS_DICTIONARY = of("TTS_DICTIONARY", file());

  /// The settings that every OpenAI-compatible service has.
  public record Service(
      Setting<URI> baseUrl,
      Setting<String> model,
      Setting<String> apiKey,
      Setting<Duration> timeout) {}

  private final String name;
  private final Kind<T> kind;
  private final String fallback;

  private Setting(String name, Kind<T> kind, String fallback) {
    this.name = name;
    this.kind = kind;
    this.fallback = fallback;
  }

  private static Service service(String stage) {
    return new Service(
        of(stage + "_BASE_URL", baseUrl()),
        of(stage + "_MODEL", text()),
        of(stage + "_API_KEY", key()),
        of(stage + "_TIMEOUT_MS", millis(100, 600_000), "10000"));
  }

  private static <T> Setting<T> of(String name, Kind<T> kind) {
    return of(name, kind, "");
  }

  private static <T> Setting<T> of(String name, Kind<T> kind, String fallback) {
    var setting = new Setting<>(PREFIX + name, kind, fallback);
    BY_NAME.put(setting.name, setting);
    return setting;
  }

  static List<Setting<?>> all() {
    return List.copyOf(BY_NAME.values());
  }

  static boolean exists(String name) {
    return BY_NAME.containsKey(name);
  }

  /// The name in the environment, prefix included.
  public String name() {
    return name;
  }

  Kind<T> kind() {
    return kind;
  }

  /// The default as a user would write it, or empty if there is none.
  String fallback() {
    return fallback;
  }

  @Override
  public String toString() {
    return name;
  }
}
