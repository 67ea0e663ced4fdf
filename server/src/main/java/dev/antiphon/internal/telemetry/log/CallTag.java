package dev.antiphon.internal.telemetry.log;

import org.jspecify.annotations.Nullable;

/// The call that a thread works for, so that transport, codecs and providers need not know its id.
public final class CallTag {
  private static final InheritableThreadLocal<@Nullable String> ID = new InheritableThreadLocal<>();

  private CallTag() {}

  /// Marks a connection's reader, and every thread that stems from it from now on.
  public static void set(String callId) {
    ID.set(callId);
  }

  /// A platform thread is a pool's, and only happens to have been started during some call.
  static @Nullable String current() {
    return Thread.currentThread().isVirtual() ? ID.get() : null;
  }
}
