package dev.antiphon.internal.settings;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/// Works out, through each setting's fallbacks, how the two turn questions are asked.
public final class ClassifierSettings {
  private static final URI OPENAI = URI.create("https://api.openai.com/v1");
  private static final URI DEEPSEEK = URI.create("https://api.deepseek.com");
  private static final String LOCAL = "local";
  private static final String LLM = "llm";
  private static final int CALLS_PER_SLOT = 4;

  /// A remote classifier.
  ///
  /// @param provider its name in the settings
  /// @param baseUrl where it is
  /// @param apiKey may be empty
  /// @param model the model that a setting names, or else the provider's default
  /// @param timeout for each request
  /// @param origin the settings that these come from
  public record Remote(
      String provider,
      URI baseUrl,
      String apiKey,
      String model,
      Duration timeout,
      Setting.Service origin) {
    @Override
    public String toString() {
      return provider;
    }
  }

  private final Settings settings;

  public ClassifierSettings(Settings settings) {
    this.settings = settings;
  }

  /// The remote classifier, or empty for the local one.
  ///
  /// @throws SettingsException if it lacks a setting
  public Optional<Remote> endOfTurn() {
    return remote(Setting.EOT_PROVIDER, decisionTimeout());
  }

  /// As [#endOfTurn], for the other question.
  public Optional<Remote> interruption() {
    return remote(Setting.INTERRUPTION_PROVIDER, interruptionTimeoutSetting());
  }

  public Duration interruptionTimeout() {
    return settings.get(interruptionTimeoutSetting());
  }

  public double endOfTurnConfidence() {
    return settings.get(firstSet(Setting.EOT_CONFIDENCE, Setting.JEV_EOT_CONFIDENCE));
  }

  /// How many requests may be in flight.
  public int slots() {
    return settings
        .find(firstSet(Setting.DECISION_CONCURRENCY, Setting.JEV_CONCURRENCY))
        .orElseGet(() -> Math.max(2, settings.maxCalls() / CALLS_PER_SLOT));
  }

  /// Whether `llm` asks for no thinking, which DeepSeek does unless it is told not to.
  public boolean disablesThinking() {
    return settings
        .find(Setting.LLM_DISABLE_THINKING)
        .orElse(llmKey().equals(Setting.DEEPSEEK_API_KEY));
  }

  /// Whether `llm` is at a server of the user's choosing, with no model named for it.
  public boolean leavesModelToServer() {
    return llmKey().equals(Setting.LLM.apiKey())
        && settings.isSet(Setting.LLM.baseUrl())
        && !settings.isSet(firstSet(Setting.DECISION_MODEL, Setting.LLM.model()));
  }

  boolean useLlm() {
    return providers().contains(LLM);
  }

  void warnOfOneModelForTwo(Consumer<String> warnings) {
    List<String> remote = providers().stream().filter(p -> !p.equals(LOCAL)).distinct().toList();
    if (remote.size() > 1 && settings.isSet(Setting.DECISION_MODEL)) {
      warnings.accept(Setting.DECISION_MODEL + " is sent to both " + String.join(" and ", remote));
    }
  }

  private List<String> providers() {
    return List.of(settings.get(Setting.EOT_PROVIDER), settings.get(Setting.INTERRUPTION_PROVIDER));
  }

  private Setting<Duration> decisionTimeout() {
    return firstSet(Setting.DECISION_TIMEOUT, Setting.JEV_TIMEOUT);
  }

  private Setting<Duration> interruptionTimeoutSetting() {
    return firstSet(Setting.INTERRUPTION_TIMEOUT, decisionTimeout());
  }

  private Optional<Remote> remote(Setting<String> choice, Setting<Duration> timeout) {
    var question = new Question(settings, choice, timeout);
    return switch (settings.get(choice)) {
      case LOCAL -> Optional.empty();
      case "qwen-turbo" ->
          Optional.of(question.at(Setting.QWEN_BASE_URL, Setting.DASHSCOPE_API_KEY, "qwen-turbo"));
      case "bailian" -> {
        Setting<URI> url = firstSet(Setting.BAILIAN_BASE_URL, Setting.BAILIAN_API_HOST);
        yield Optional.of(question.at(url, Setting.DASHSCOPE_API_KEY, "decision-model-preview"));
      }
      case "jev" -> {
        String model = settings.get(Setting.JEV_MODEL);
        yield Optional.of(question.at(Setting.JEV_BASE_URL, Setting.JEV_API_KEY, model));
      }
      default -> Optional.of(llm(choice, timeout));
    };
  }

  /// A base URL with no key comes before OpenAI's key, which may be there for another program.
  private Setting<String> llmKey() {
    if (settings.isSet(Setting.LLM.apiKey())) {
      return Setting.LLM.apiKey();
    }
    if (settings.isSet(Setting.DEEPSEEK_API_KEY)) {
      return Setting.DEEPSEEK_API_KEY;
    }
    return settings.isSet(Setting.LLM.baseUrl()) ? Setting.LLM.apiKey() : Setting.OPENAI_API_KEY;
  }

  private Remote llm(Setting<String> choice, Setting<Duration> timeout) {
    Setting<String> key = llmKey();
    boolean openAi = key.equals(Setting.OPENAI_API_KEY);
    boolean deepSeek = key.equals(Setting.DEEPSEEK_API_KEY);
    if (openAi && !settings.isSet(key)) {
      throw new SettingsException(
          List.of(
              "%s, %s, %s or %s must be set when %s is llm"
                  .formatted(
                      Setting.LLM.baseUrl(),
                      Setting.LLM.apiKey(),
                      Setting.DEEPSEEK_API_KEY,
                      key,
                      choice)));
    }
    Setting<String> model =
        firstSet(Setting.DECISION_MODEL, openAi ? Setting.OPENAI_LLM_MODEL : Setting.LLM.model());
    String usualModel = openAi ? "gpt-4.1-mini" : deepSeek ? "deepseek-flash" : "gpt-4o-mini";
    return new Remote(
        LLM,
        settings.find(Setting.LLM.baseUrl()).orElse(deepSeek ? DEEPSEEK : OPENAI),
        settings.find(key).orElse(""),
        settings.find(model).orElse(usualModel),
        settings.get(timeout),
        new Setting.Service(Setting.LLM.baseUrl(), model, key, timeout));
  }

  private <T> Setting<T> firstSet(Setting<T> preferred, Setting<T> fallback) {
    return settings.isSet(preferred) ? preferred : fallback;
  }

  /// A question that is put to a vendor, who needs a key.
  private record Question(Settings settings, Setting<String> choice, Setting<Duration> timeout) {
    Remote at(Setting<URI> url, Setting<String> key, String usualModel) {
      String provider = settings.get(choice);
      List<String> missing =
          Stream.of(key, url).filter(s -> settings.find(s).isEmpty()).map(Setting::name).toList();
      if (!missing.isEmpty()) {
        String names = String.join(" and ", missing);
        String wayOut =
            settings.isSet(choice) ? "" : ". To do without it, set " + choice + "=" + LOCAL;
        throw new SettingsException(
            List.of(names + " must be set when " + settings.choice(choice, provider) + wayOut));
      }
      return new Remote(
          provider,
          settings.get(url),
          settings.get(key),
          settings.find(Setting.DECISION_MODEL).orElse(usualModel),
          settings.get(timeout),
          new Setting.Service(url, Setting.DECISION_MODEL, key, timeout));
    }
  }
}
