package dev.antiphon.internal.call.stages;

import static java.util.Objects.requireNonNull;

import dev.antiphon.media.Scope;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/// A call's session with one provider, which is kept for as long as its options stay the same. Call
/// thread only.
final class CurrentSession<O, S> {
  private final Scope call;
  private final BiFunction<O, Scope, S> opener;
  private @Nullable O options;
  private @Nullable Scope scope;
  private @Nullable S session;
  private boolean used;

  CurrentSession(Scope call, BiFunction<O, Scope, S> opener) {
    this.call = call;
    this.opener = opener;
  }

  /// Lets the provider connect before the first attempt. After that one it does nothing, since an
  /// attempt may be under way.
  void prepare(O wanted) {
    try {
      if (!used) {
        open(wanted);
      }
    } catch (RuntimeException _) {
      // Options that are refused fail the first attempt that uses them, and not the call.
    }
  }

  /// The session for an attempt. One with other options is closed.
  S get(O wanted) {
    used = true;
    open(wanted);
    return requireNonNull(session);
  }

  private void open(O wanted) {
    if (!wanted.equals(options)) {
      if (scope != null) {
        scope.close();
      }
      options = null;
      scope = call.child();
      session = opener.apply(wanted, scope);
      options = wanted;
    }
  }
}
