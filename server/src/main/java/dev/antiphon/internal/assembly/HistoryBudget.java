package dev.antiphon.internal.assembly;

import dev.antiphon.agent.Agent;
import dev.antiphon.providers.openai.OpenAiChat;

/// Keeps a long call's prompt inside a model's context.
final class HistoryBudget {
  private HistoryBudget() {}

  static Agent over(OpenAiChat model, int maxChars) {
    return model.withHistoryChars(maxChars);
  }
}
