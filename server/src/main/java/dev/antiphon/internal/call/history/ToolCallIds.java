package dev.antiphon.internal.call.history;

import java.util.HashSet;
import java.util.Set;

/// The ids that a call's tool calls have had.
///
/// **When full.** Every id counts as used.
public final class ToolCallIds {
  private static final int MAX_IDS = 2_000;

  /// Hashes take little room, and a collision only replaces an id that could have stayed.
  private final Set<Integer> used = new HashSet<>();

  /// Returns whether the id is new to the call.
  public boolean add(String id) {
    return !id.isBlank() && used.size() < MAX_IDS && used.add(id.hashCode());
  }
}
