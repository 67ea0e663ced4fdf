package dev.antiphon.providers.openai;

import dev.antiphon.providers.internal.openai.Quirks;

/// What has been learnt of one model at one server, for all calls. Any thread may use it.
final class EndpointState {
  final Quirks quirks = new Quirks();
  final ContextLimit contextLimit = new ContextLimit(System::nanoTime);
  final ToolCallOrigins origins = new ToolCallOrigins(ToolCallOrigins.MAX_CHARS);

  /// Whether the last reply began in reasoning that had no opening tag.
  volatile boolean beginsInReasoning;
}
