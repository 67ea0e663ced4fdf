package dev.antiphon.agent;

import java.util.List;
import java.util.stream.Stream;

/// Another agent with more tools, or with early replies.
record ExtendedAgent(Agent inner, List<Tool> added, boolean repliesEarly) implements Agent {
  @Override
  public void respond(Prompt prompt, Reply reply) throws Exception {
    inner.respond(prompt, reply);
  }

  @Override
  public List<Tool> tools() {
    return Stream.concat(inner.tools().stream(), added.stream()).toList();
  }

  @Override
  public void close() {
    inner.close();
  }
}
