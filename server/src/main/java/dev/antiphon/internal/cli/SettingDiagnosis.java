package dev.antiphon.internal.cli;

import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.settings.Settings;
import dev.antiphon.media.Chunk;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Guesses, from a service's failure, which of its settings is wrong.
final class SettingDiagnosis {
  private static final Pattern REFUSAL = Pattern.compile("answered HTTP (\\d+)(.*)");

  /// Models that other clients report to be retired, and what their vendors offer instead.
  private static final Map<String, String> SUCCESSORS =
      Map.of(
          "qwen-turbo", "qwen-flash",
          "qwen-turbo-latest", "qwen-flash",
          "deepseek-chat", "deepseek-flash",
          "deepseek-v4-flash", "deepseek-flash");

  private static final Set<String> MODEL_STATUSES = Set.of("400", "403", "404", "410", "422");

  private SettingDiagnosis() {}

  /// The suspects of a service that is asked for this model.
  static Suspects of(Setting.Service service, String model) {
    Suspects settings = failure -> settingsBehind(failure.failure(), service);
    return settings.with(failure -> successor(failure.failure(), service, model));
  }

  static Suspects of(Setting.Service stage, Settings settings) {
    return of(stage, settings.find(stage.model()).orElse(""));
  }

  static boolean isRetired(String model) {
    return SUCCESSORS.containsKey(model);
  }

  private static String successor(Chunk.Failure failure, Setting.Service service, String model) {
    Matcher refusal = REFUSAL.matcher(failure.message());
    boolean refused =
        refusal.find()
            && MODEL_STATUSES.contains(refusal.group(1))
            && (refusal.group(1).equals("403")
                || settingsBehind(failure, service).contains(service.model()));
    return refused && isRetired(model)
        ? "%s is reported to be retired. Set %s=%s."
            .formatted(model, service.model(), SUCCESSORS.get(model))
        : "";
  }

  private static List<Setting<?>> settingsBehind(Chunk.Failure failure, Setting.Service service) {
    boolean speaks = service.equals(Setting.TTS);
    Matcher refusal = REFUSAL.matcher(failure.message());
    if (!refusal.find()) {
      if (failure.code().equals("timeout")) {
        return List.of(service.baseUrl(), service.timeout());
      }
      return speaks && failure.code().equals("bad_response")
          ? List.of(Setting.TTS_FORMAT, service.baseUrl())
          : List.of(service.baseUrl());
    }
    String reason = refusal.group(2).toLowerCase(Locale.ROOT);
    List<Setting<?>> named = new ArrayList<>();
    if (refusal.group(1).equals("403") && reason.contains("model")) {
      return List.of(service.model(), service.apiKey());
    }
    if (Set.of("401", "402", "403", "429").contains(refusal.group(1))) {
      return List.of(service.apiKey());
    }
    if (reason.contains("model")) {
      named.add(service.model());
    }
    if (speaks && reason.contains("voice")) {
      named.add(Setting.TTS_VOICE);
    }
    if (speaks && reason.contains("format")) {
      named.add(Setting.TTS_FORMAT);
    }
    if (service.equals(Setting.ASR) && reason.contains("language")) {
      named.add(Setting.ASR_LANGUAGE);
    }
    if (service.equals(Setting.LLM) && Set.of("400", "422").contains(refusal.group(1))) {
      named.add(reason.contains("tool") ? Setting.LLM_CALL_CONTROL : Setting.LLM_EXTRA_BODY);
    }
    return named.isEmpty() ? List.of(service.baseUrl()) : named;
  }
}
