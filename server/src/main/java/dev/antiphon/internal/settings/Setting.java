package dev.antiphon.internal.settings;

import static dev.antiphon.internal.settings.Kind.address;
import static dev.antiphon.internal.settings.Kind.baseUrl;
import static dev.antiphon.internal.settings.Kind.chatFields;
import static dev.antiphon.internal.settings.Kind.file;
import static dev.antiphon.internal.settings.Kind.flag;
import static dev.antiphon.internal.settings.Kind.folder;
import static dev.antiphon.internal.settings.Kind.folderToMake;
import static dev.antiphon.internal.settings.Kind.fraction;
import static dev.antiphon.internal.settings.Kind.host;
import static dev.antiphon.internal.settings.Kind.journalUrl;
import static dev.antiphon.internal.settings.Kind.key;
import static dev.antiphon.internal.settings.Kind.keys;
import static dev.antiphon.internal.settings.Kind.language;
import static dev.antiphon.internal.settings.Kind.macAddresses;
import static dev.antiphon.internal.settings.Kind.millis;
import static dev.antiphon.internal.settings.Kind.number;
import static dev.antiphon.internal.settings.Kind.oneOf;
import static dev.antiphon.internal.settings.Kind.origins;
import static dev.antiphon.internal.settings.Kind.pemFile;
import static dev.antiphon.internal.settings.Kind.publicUrl;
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

/// Every setting: its name, its values and its default. `docs/operate/settings.md` says what each
/// does.
public final class Setting<T> {
  static final String PREFIX = "VOICEAGENT_";
  static final int MOST_CALLS = 100_000;

  private static final Map<String, Setting<?>> BY_NAME = new LinkedHashMap<>();

  public static final Setting<InetAddress> HOST = of("HOST", address(), "127.0.0.1");
  public static final Setting<Integer> PORT = of("PORT", number(0, 65_535), "8080");
  public static final Setting<Set<String>> API_KEYS = of("API_KEYS", keys());
  public static final Setting<Set<String>> ALLOWED_ORIGINS = of("ALLOWED_ORIGINS", origins());
  public static final Setting<URI> PUBLIC_URL = of("PUBLIC_URL", publicUrl());
  public static final Setting<String> TOKEN_SECRET = of("TOKEN_SECRET", key());
  public static final Setting<String> TWILIO_AUTH_TOKEN = vendors("TWILIO_AUTH_TOKEN", key());
  public static final Setting<Set<String>> TWILIO_SHARED_KEYS = of("TWILIO_SHARED_KEYS", keys());
  public static final Setting<Set<String>> XIAOZHI_DEVICES = of("XIAOZHI_DEVICES", macAddresses());
  public static final Setting<Path> TLS_CERT_FILE = of("TLS_CERT_FILE", pemFile());
  public static final Setting<Path> TLS_KEY_FILE = of("TLS_KEY_FILE", pemFile());
  public static final Setting<Integer> MAX_CALLS = of("MAX_CALLS", number(1, MOST_CALLS));
  public static final Setting<Integer> MAX_CALLS_PER_KEY =
      of("MAX_CALLS_PER_KEY", number(1, MOST_CALLS));
  public static final Setting<Duration> MAX_IDLE =
      of("MAX_IDLE_SECONDS", seconds(0, 86_400), "300");
  public static final Setting<Duration> MAX_CALL_LENGTH =
      of("MAX_CALL_SECONDS", seconds(1, 86_400), "3600");
  public static final Setting<Duration> OUTPUT_LEAD = of("OUTPUT_LEAD_MS", millis(80, 2000), "200");
  public static final Setting<String> OPUS_CODEC =
      of("OPUS_CODEC", oneOf("auto", "libopus", "concentus"), "auto");

  public static final Setting<String> JOURNAL_URL =
      of("JOURNAL_URL", journalUrl(), "jdbc:sqlite:antiphon-journal.db");
  public static final Setting<Integer> JOURNAL_RETENTION_DAYS =
      of("JOURNAL_RETENTION_DAYS", number(0, 36_500), "30");
  public static final Setting<Duration> RESUME_WINDOW =
      of("RESUME_SECONDS", seconds(0, 86_400), "300");
  public static final Setting<Duration> DRAIN_TIMEOUT =
      of("DRAIN_SECONDS", seconds(0, 86_400), "25");
  public static final Setting<Boolean> LOG_TRANSCRIPTS = of("LOG_TRANSCRIPTS", flag(), "false");

  public static final Setting<String> PROFILE = of("PROFILE", oneOf("local", "cloud"), "local");
  public static final Setting<String> PIPELINE =
      of(
          "PIPELINE",
          oneOf(
              "cascade", DoubaoSettings.DIALOGUE, DoubaoSettings.DUPLEX, DoubaoSettings.TRANSLATE),
          "cascade");
  public static final Setting<String> INSTRUCTIONS = of("INSTRUCTIONS", text());
  public static final Setting<String> GREETING = of("GREETING", text());
  public static final Setting<Duration> SLOW_TOOL_ACK_DELAY =
      of("SLOW_TOOL_ACK_DELAY_MS", millis(0, 60_000), "500");
  public static final Setting<String> SLOW_TOOL_ACK_TEXT = of("SLOW_TOOL_ACK_TEXT", text());

  public static final Setting<String> TURN_MANAGER = of("TURN_MANAGER", text(), "coordinator");
  public static final Setting<String> TURN_POLICY =
      of("TURN_POLICY", oneOf("standard", "hold"), "standard");
  public static final Setting<Duration> INCOMPLETE_WAIT =
      of("TURN_INCOMPLETE_WAIT_MS", millis(0, 60_000), "3000");
  public static final Setting<Duration> UNCERTAIN_WAIT =
      of("TURN_UNCERTAIN_WAIT_MS", millis(0, 60_000), "300");
  public static final Setting<Duration> PAUSE_DELAY =
      of("TURN_PAUSE_DELAY_MS", millis(0, 60_000), "300");
  public static final Setting<Duration> RECOVERY_TIMEOUT =
      of("TURN_RECOVERY_TIMEOUT_MS", deadline(), "10000");
  public static final Setting<Path> RECORDING_DIR = of("TURN_RECORDING_DIR", folderToMake());

  public static final Setting<String> EOT_PROVIDER = of("EOT_PROVIDER", classifier(), "local");
  public static final Setting<String> INTERRUPTION_PROVIDER =
      of("INTERRUPTION_PROVIDER", classifier(), "local");
  public static final Setting<String> DECISION_MODEL = of("SEMANTIC_DECISION_MODEL", text());
  public static final Setting<Duration> DECISION_TIMEOUT =
      of("SEMANTIC_DECISION_TIMEOUT_MS", deadline());
  public static final Setting<Duration> INTERRUPTION_TIMEOUT =
      of("SEMANTIC_INTERRUPTION_TIMEOUT_MS", deadline());
  public static final Setting<Duration> EOT_TIMEOUT = of("EOT_LLM_TIMEOUT_MS", deadline(), "5000");
  public static final Setting<Integer> DECISION_CONCURRENCY =
      of("SEMANTIC_DECISION_MAX_CONCURRENCY", number(1, 100_000));
  public static final Setting<Double> EOT_CONFIDENCE =
      of("SEMANTIC_EOT_MIN_CONFIDENCE", fraction());
  public static final Setting<Double> INTERRUPTION_CONFIDENCE =
      of("SEMANTIC_INTERRUPTION_THRESHOLD", fraction(), "0.8");
  public static final Setting<Double> BACKCHANNEL_CONFIDENCE =
      of("BACKCHANNEL_CONFIDENCE", fraction(), "0.95");
  public static final Setting<Integer> HISTORY_MESSAGES =
      of("EOT_HISTORY_MESSAGES", number(0, 24), "8");
  public static final Setting<Integer> HISTORY_CHARS =
      of("EOT_HISTORY_CHARS", number(0, 100_000), "4000");

  static final Setting<String> DASHSCOPE_API_KEY = vendors("DASHSCOPE_API_KEY", key());
  static final Setting<URI> QWEN_BASE_URL =
      of("QWEN_BASE_URL", baseUrl(), "https://dashscope.aliyuncs.com/compatible-mode/v1");
  static final Setting<URI> BAILIAN_API_HOST =
      vendors("BAILIAN_API_HOST", host("/compatible-mode/v1"));
  static final Setting<URI> BAILIAN_BASE_URL = of("BAILIAN_BASE_URL", baseUrl());
  static final Setting<String> JEV_API_KEY = vendors("JEV_API_KEY", key());
  static final Setting<URI> JEV_BASE_URL =
      of("JEV_BASE_URL", baseUrl(), "https://api.typesafe.ai/v1");
  static final Setting<String> JEV_MODEL = of("JEV_MODEL", text(), "jev-1.13.0");
  static final Setting<Duration> JEV_TIMEOUT = of("JEV_TIMEOUT_MS", deadline(), "2000");
  static final Setting<Integer> JEV_CONCURRENCY = of("JEV_MAX_CONCURRENCY", number(1, 100_000));
  static final Setting<Double> JEV_EOT_CONFIDENCE = of("JEV_EOT_MIN_CONFIDENCE", fraction(), "0.8");
  static final Setting<String> DEEPSEEK_API_KEY = vendors("DEEPSEEK_API_KEY", key());
  static final Setting<String> OPENAI_API_KEY = vendors("OPENAI_API_KEY", key());
  static final Setting<String> OPENAI_LLM_MODEL = vendors("OPENAI_LLM_MODEL", text());
  static final Setting<Boolean> LLM_DISABLE_THINKING = of("LLM_DISABLE_THINKING", flag());

  public static final Setting<String> ASR_PROVIDER =
      of("ASR_PROVIDER", oneOf("local", DoubaoSettings.SPEECH, "openai"));
  public static final Service ASR = service("ASR");
  public static final Setting<String> ASR_LANGUAGE = of("ASR_LANGUAGE", language());

  public static final Service LLM = service("LLM");
  public static final Setting<String> LLM_EXTRA_BODY = of("LLM_EXTRA_BODY", chatFields());
  public static final Setting<Integer> LLM_HISTORY_CHARS =
      of("LLM_HISTORY_CHARS", number(100, 2_000_000), "100000");
  public static final Setting<Boolean> LLM_CALL_CONTROL = of("LLM_CALL_CONTROL", flag(), "false");

  public static final Setting<String> TTS_PROVIDER =
      of(
          "TTS_PROVIDER",
          oneOf("local", DoubaoSettings.SPEECH, DoubaoSettings.CLONED_SPEECH, "openai"));
  public static final Service TTS = service("TTS");
  public static final Setting<String> TTS_VOICE = of("TTS_VOICE", text());
  public static final Setting<String> TTS_FORMAT = of("TTS_FORMAT", oneOf("pcm", "wav"));
  public static final Setting<Integer> TTS_SAMPLE_RATE =
      of("TTS_SAMPLE_RATE", number(8_000, 192_000));

  static final Setting<String> DOUBAO_API_KEY = vendors("DOUBAO_API_KEY", key());
  static final Setting<String> DOUBAO_APP_ID = vendors("DOUBAO_APP_ID", key());
  static final Setting<String> DOUBAO_ACCESS_KEY = vendors("DOUBAO_ACCESS_KEY", key());
  public static final Setting<URI> DOUBAO_BASE_URL =
      of("DOUBAO_BASE_URL", baseUrl(), "https://openspeech.bytedance.com");
  public static final Setting<String> DOUBAO_ASR_RESOURCE_ID = of("DOUBAO_ASR_RESOURCE_ID", key());
  public static final Setting<String> DOUBAO_TTS_RESOURCE_ID = of("DOUBAO_TTS_RESOURCE_ID", key());
  public static final Setting<String> DOUBAO_SPEAKER = of("DOUBAO_SPEAKER", text());
  public static final Setting<String> DOUBAO_MODEL = of("DOUBAO_MODEL", text());
  public static final Setting<String> DOUBAO_BOT_NAME = of("DOUBAO_BOT_NAME", text());
  public static final Setting<String> DOUBAO_SOURCE_LANGUAGE =
      of("DOUBAO_SOURCE_LANGUAGE", text(), "zhen");
  public static final Setting<String> DOUBAO_TARGET_LANGUAGE =
      of("DOUBAO_TARGET_LANGUAGE", text(), "zhen");
  public static final Setting<Duration> DOUBAO_TIMEOUT =
      of("DOUBAO_TIMEOUT_MS", millis(100, 600_000), "10000");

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

  private static Kind<String> classifier() {
    return oneOf("local", "qwen-turbo", "bailian", "jev", "llm");
  }

  private static Kind<Duration> deadline() {
    return millis(1, 600_000);
  }

  private static <T> Setting<T> vendors(String name, Kind<T> kind) {
    return register(new Setting<>(name, kind, ""));
  }

  private static <T> Setting<T> of(String name, Kind<T> kind) {
    return of(name, kind, "");
  }

  private static <T> Setting<T> of(String name, Kind<T> kind, String fallback) {
    return register(new Setting<>(PREFIX + name, kind, fallback));
  }

  private static <T> Setting<T> register(Setting<T> setting) {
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

  /// Whether the name is a vendor's, which may have been set for another program.
  boolean isVendors() {
    return !name.startsWith(PREFIX);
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
