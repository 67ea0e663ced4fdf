package dev.antiphon.internal.cli;

import dev.antiphon.providers.testing.ClassifierSimulator;
import dev.antiphon.providers.testing.OpenAiSimulator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/// Settings that point stages at a simulator.
public final class Simulated {
  private Simulated() {}

  public static Map<String, String> settings(OpenAiSimulator simulator, String... stages) {
    var settings = new HashMap<String, String>();
    for (String stage : stages) {
      settings.put("VOICEAGENT_" + stage + "_BASE_URL", simulator.baseUrl());
      settings.put("VOICEAGENT_" + stage + "_MODEL", stage.toLowerCase(Locale.ROOT) + "-1");
      settings.put("VOICEAGENT_" + stage + "_TIMEOUT_MS", "60000");
    }
    return settings;
  }

  /// Has the simulator answer one question: `EOT` or `INTERRUPTION`.
  static Map<String, String> classifier(String question, ClassifierSimulator simulator) {
    List<String> urlAndKey =
        switch (simulator.service()) {
          case QWEN_TURBO -> List.of("QWEN", "DASHSCOPE_API_KEY");
          case BAILIAN -> List.of("BAILIAN", "DASHSCOPE_API_KEY");
          case JEV -> List.of("JEV", "JEV_API_KEY");
          case LLM -> List.of("LLM", "VOICEAGENT_LLM_API_KEY");
        };
    var settings = new HashMap<String, String>();
    settings.put("VOICEAGENT_" + question + "_PROVIDER", simulator.service().provider());
    settings.put(
        "VOICEAGENT_" + urlAndKey.getFirst() + "_BASE_URL", simulator.baseUrl().toString());
    settings.put(urlAndKey.getLast(), ClassifierSimulator.KEY);
    settings.put("VOICEAGENT_SEMANTIC_DECISION_TIMEOUT_MS", "60000");
    settings.put("VOICEAGENT_EOT_LLM_TIMEOUT_MS", "60000");
    settings.put("VOICEAGENT_TURN_RECOVERY_TIMEOUT_MS", "60000");
    return settings;
  }

  static Map<String, String> classifiers(ClassifierSimulator simulator) {
    Map<String, String> settings = classifier("EOT", simulator);
    settings.putAll(classifier("INTERRUPTION", simulator));
    return settings;
  }
}
