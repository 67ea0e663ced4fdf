package dev.antiphon.agent;

import java.util.Map;

/// An agent's view of its call. The server implements it, and any thread may use it.
public interface CallInfo {

  String id();

  /// What the client said about the call when it connected.
  Map<String, String> metadata();

  /// The configured language model, or the demo agent if there is none, for an agent to delegate
  /// to.
  Agent model();

  /// Ends the call once the reply in progress has been played, or now if there is none. If the
  /// caller interrupts that reply, the call goes on.
  void hangUp();
}
