package dev.antiphon.agent;

import java.util.Map;

/// An agent's view of its call. The server implements it, and any thread may use it.
public interface CallInfo {

  String id();

  /// Who is calling. Keys that begin with `antiphon.` are set by the server; any other is the
  /// client's own claim.
  Map<String, String> metadata();

  /// The configured language model, or the demo agent if there is none, for an agent to delegate
  /// to.
  Agent model();

  /// Ends the call once the reply in progress has been played, or now if there is none. If the
  /// caller interrupts that reply, the call goes on.
  ///
  /// From [Agent.Factory#create] it is final: the agent is never asked, and the call ends once the
  /// greeting from [#setGreeting], if any, has been played or interrupted.
  void hangUp();

  /// Sets [Prompt#instructions] for later replies, in place of the server's and the session's.
  default void setInstructions(String instructions) {}

  /// Sets the synthesiser's voice for later replies, in place of the server's and the session's.
  default void setVoice(String voice) {}

  /// Sets the caller's language, such as `de`, in place of the server's and the session's. The
  /// recogniser, the rules for turns and the server's own phrases follow it.
  default void setLanguage(String language) {}

  /// Sets what a telephone caller or a device hears first; empty for nothing. It takes effect only
  /// from [Agent.Factory#create].
  default void setGreeting(String greeting) {}
}
