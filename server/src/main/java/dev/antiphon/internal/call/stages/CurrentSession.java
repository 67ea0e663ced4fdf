package dev.antiphon.internal.call.stages;

import dev.antiphon.media.Scope;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/// A call's session with one provider. Other options take a new session, and the old one lasts
/// until its attempts have ended. Call thread only.
final class CurrentSession<O, S> {
  /// `holders` counts its attempts, and one more while it is current.
  private record Open<O, S>(O options, S session, Scope scope, AtomicInteger holders) {
    /// Any thread.
    void release() {
      if (holders.decrementAndGet() == 0) {
        scope.close();
      }
    }
  }

  private final Scope call;
  private final BiFunction<O, Scope, S> opener;
  private @Nullable Open<O, S> current;

  CurrentSession(Scope call, BiFunction<O, Scope, S> opener) {
    this.call = call;
    this.opener = opener;
  }

  /// Lets the provider connect before an attempt needs it.
  void prepare(O wanted) {
    try {
      open(wanted);
    } catch (RuntimeException _) {
      // Options that are refused fail the attempts that use them, and not the call.
    }
  }

  /// The session for the attempt that has this scope.
  S get(O wanted, Scope attempt) {
    Open<O, S> open = open(wanted);
    open.holders().incrementAndGet();
    attempt.own(open::release);
    return open.session();
  }

  private Open<O, S> open(O wanted) {
    Open<O, S> old = current;
    if (old != null && old.options().equals(wanted)) {
      return old;
    }
    Scope scope = call.child();
    try {
      current = new Open<>(wanted, opener.apply(wanted, scope), scope, new AtomicInteger(1));
    } catch (RuntimeException e) {
      scope.close();
      throw e;
    }
    if (old != null) {
      old.release();
    }
    return current;
  }
}
