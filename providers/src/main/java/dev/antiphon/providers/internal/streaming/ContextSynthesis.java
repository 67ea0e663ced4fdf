package dev.antiphon.providers.internal.streaming;

import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.SynthesisSession;

/// A call's synthesis on one socket, with a context for each sentence. A context for each reply
/// would give smoother prosody, but would expire while playback caught up.
public final class ContextSynthesis implements SynthesisSession {
  private final ContextProtocol protocol;
  private final CallSocket<ContextConnection> socket;

  /// Starts to connect, and does not wait.
  public ContextSynthesis(ContextProtocol protocol, Scope call) {
    this.protocol = protocol;
    socket = CallSocket.open(call, protocol, owner -> new ContextConnection(owner, protocol));
  }

  @Override
  public void speak(String sentence, Scope attempt, AudioOut out) throws InterruptedException {
    if (sentence.codePoints().noneMatch(Character::isLetterOrDigit)) {
      throw new NothingToSay();
    }
    var first = new SynthesisContext(protocol, out);
    try {
      request(first, sentence, attempt);
    } catch (StreamException e) {
      if (!first.foundStaleSocket(Failure.of(e))) {
        throw e;
      }
      request(new SynthesisContext(protocol, out), sentence, attempt);
    }
  }

  private void request(SynthesisContext context, String sentence, Scope attempt)
      throws InterruptedException {
    if (attempt.isCancelled()) {
      throw new InterruptedException();
    }
    attempt.own(() -> context.fail(VendorConnection.CANCELLED));
    ContextConnection connection = socket.acquire(open -> open.begin(context, sentence));
    try {
      context.await();
    } catch (StreamException e) {
      if (attempt.isCancelled()) {
        throw new InterruptedException();
      }
      if (Failure.of(e).kind() == Failure.Kind.TIMEOUT) {
        connection.replace();
      }
      throw e;
    } finally {
      connection.finish(context);
    }
  }
}
