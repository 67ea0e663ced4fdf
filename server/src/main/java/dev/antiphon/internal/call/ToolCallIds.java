package dev.antiphon.internal.call;

import java.util.HashSet;
import java.util.Set;

/// The ids that a call's tool calls have had, so that a result can belong to only one of them. Some
/// models give every tool call the same id.
///
/// **Threads.** Any. **When full.** Every id is replaced.
public final class ToolCallIds {
  private static final int MAX_IDS = 2_000;

  /// Hashes take little room, and a collision only replaces an id that could have stayed.
  private final Set<Integer> used = new HashSet<>();

  /// This id if it is new to the call, or else one that is.
  public String claim(String id) {
    return add(id) ? id : Ids.next("call");
  }

  synchronized boolean add(String id) {
    return !id.isBlank() && used.size() < MAX_IDS && used.add(id.hashCode());
  }
}
