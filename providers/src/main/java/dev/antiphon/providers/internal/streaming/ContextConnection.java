package dev.antiphon.providers.internal.streaming;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.internal.session.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// A synthesiser's connection, which routes each message to its context.
final class ContextConnection extends VendorConnection {
  private static final int KEEP_ALIVE_PATIENCES = 60;

  /// Two minutes of speech that nobody wants. Only closing the socket stops an endless context.
  private static final long MAX_UNWANTED_CHARS = 8 << 20;

  private final ContextProtocol protocol;

  /// Those that the vendor counts as open, which may include some that were cancelled.
  private final Map<String, SynthesisContext> contexts = new HashMap<>();

  /// Since the last message that was wanted. Only the reader uses it.
  private long unwantedChars;

  ContextConnection(CallSocket<ContextConnection> owner, ContextProtocol protocol) {
    super(owner, protocol.endpoint().patience().multipliedBy(KEEP_ALIVE_PATIENCES));
    this.protocol = protocol;
  }

  /// Asks for a sentence, if there is room for its context.
  synchronized boolean begin(SynthesisContext context, String sentence) {
    if (contexts.size() >= protocol.maxContexts()) {
      return false;
    }
    contexts.put(context.id, context);
    context.sentOnOpenSocket = isOpen();
    expectAnswer();
    protocol.request(context.id, sentence).forEach(this::send);
    return true;
  }

  /// Cancels the context, if it is still open.
  void finish(SynthesisContext context) {
    String cancel = protocol.cancel(context.id);
    if (cancel != null && find(context.id, true) != null) {
      send(cancel);
    }
    release();
  }

  @Override
  protected void received(JsonNode message, int chars) {
    SynthesisContext context = find(protocol.contextOf(message), protocol.isLast(message));
    unwantedChars = context != null && context.receive(message) ? 0 : unwantedChars + chars;
    if (unwantedChars > MAX_UNWANTED_CHARS) {
      replace();
    }
  }

  @Override
  protected boolean survives(JsonNode message, Failure error) {
    String id = protocol.contextOf(message);
    // The vendor may still count a context whose error is not its last message.
    SynthesisContext context = find(id, protocol.isLast(message));
    if (context != null) {
      context.fail(error);
    }
    return !id.isEmpty();
  }

  private synchronized @Nullable SynthesisContext find(String id, boolean remove) {
    if (!remove) {
      return contexts.get(id);
    }
    notifyAll(); // A request may be waiting for room.
    return contexts.remove(id);
  }

  @Override
  protected void idle() {
    String message = protocol.keepAlive();
    if (message != null) {
      send(message);
    }
  }

  @Override
  protected void ended(Failure cause) {
    List<SynthesisContext> open;
    synchronized (this) {
      open = List.copyOf(contexts.values());
      contexts.clear();
    }
    open.forEach(context -> context.fail(cause));
  }
}
