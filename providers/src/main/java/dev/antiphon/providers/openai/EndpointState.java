package dev.antiphon.providers.openai;

import dev.antiphon.providers.internal.openai.MarkupFilter.Beginning;
import dev.antiphon.providers.internal.openai.Quirks;
import java.util.regex.Pattern;

/// What has been learnt of one model at one server, for all calls. Any thread may use it.
final class EndpointState {
  /// Models whose templates open the reasoning in the prompt.
  private static final Pattern REASONS_UNMARKED = Pattern.compile("(?i)deepseek-r1|qwq|thinking");

  final Quirks quirks = new Quirks();
  final ContextLimit contextLimit = new ContextLimit(System::nanoTime);
  final ToolCallOrigins origins = new ToolCallOrigins(ToolCallOrigins.MAX_CHARS);

  /// How the next reply is expected to begin.
  volatile Beginning beginning;

  EndpointState(String model) {
    beginning = REASONS_UNMARKED.matcher(model).find() ? Beginning.REASONING : Beginning.UNKNOWN;
  }

  /// A reply began with its answer. One such reply does not clear a model that reasoned before.
  void noteAnswerFirst() {
    beginning = beginning == Beginning.REASONING ? Beginning.UNKNOWN : Beginning.ANSWER;
  }
}
