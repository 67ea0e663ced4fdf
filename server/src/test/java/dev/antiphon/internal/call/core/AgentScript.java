package dev.antiphon.internal.call.core;

import dev.antiphon.agent.Message;
import dev.antiphon.providers.internal.session.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// What a simulated agent or service does in one round, in order. The round then ends well, unless
/// it has failed or hangs.
final class AgentScript {
  sealed interface Action {}

  record Say(String text) implements Action {}

  record CallTool(Message.ToolCall call) implements Action {}

  /// Counted even if the round has been cancelled by then.
  record CountTokens(int input, int output) implements Action {}

  record HangUp() implements Action {}

  record End(@Nullable Failure failure, boolean incomplete) implements Action {}

  private record Timed(long delayMillis, Action action) {}

  private final List<Timed> actions = new ArrayList<>();
  private long delayMillis;

  AgentScript pause(long millis) {
    delayMillis += delayMillis == VirtualClock.NEVER ? 0 : millis;
    return this;
  }

  AgentScript say(String text) {
    return text.isEmpty() ? this : add(new Say(text));
  }

  AgentScript callTool(String id, String name) {
    return add(new CallTool(new Message.ToolCall(id, name, "{}")));
  }

  AgentScript countTokens(int input, int output) {
    return add(new CountTokens(input, output));
  }

  AgentScript hangUp() {
    return add(new HangUp());
  }

  void fail(Failure failure) {
    add(new End(failure, false)).hang();
  }

  void reachTokenLimit() {
    add(new End(null, true)).hang();
  }

  void hang() {
    delayMillis = VirtualClock.NEVER;
  }

  private AgentScript add(Action action) {
    actions.add(new Timed(delayMillis, action));
    return this;
  }

  void play(VirtualClock clock, Consumer<Action> actor) {
    add(new End(null, false));
    for (Timed timed : actions) {
      clock.after(timed.delayMillis(), () -> actor.accept(timed.action()));
    }
  }
}
