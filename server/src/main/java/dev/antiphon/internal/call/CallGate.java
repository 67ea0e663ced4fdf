package dev.antiphon.internal.call;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Where a dialect gets its calls.
public interface CallGate {

  /// Takes a slot for a new call, or returns null if the server is full or running late. The caller
  /// must close it.
  @Nullable Call admit(Map<String, String> metadata);
}
