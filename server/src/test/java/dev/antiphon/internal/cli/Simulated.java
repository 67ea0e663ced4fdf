package dev.antiphon.internal.cli;

import dev.antiphon.providers.testing.OpenAiSimulator;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/// Settings that point stages at a simulator.
final class Simulated {
  private Simulated() {}

  static Map<String, String> settings(OpenAiSimulator simulator, String... stages) {
    var settings = new HashMap<String, String>();
    for (String stage : stages) {
      settings.put("VOICEAGENT_" + stage + "_BASE_URL", simulator.baseUrl());
      settings.put("VOICEAGENT_" + stage + "_MODEL", stage.toLowerCase(Locale.ROOT) + "-1");
      settings.put("VOICEAGENT_" + stage + "_TIMEOUT_MS", "60000");
    }
    return settings;
  }
}
