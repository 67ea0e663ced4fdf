package dev.antiphon.testing;

/// A caller in any dialect, as [ConversationSuite] drives it. Each is a strict client, and a breach
/// of its protocol fails one of these methods.
public interface ScriptedParty extends AutoCloseable {

  /// Sends a [TestCalls#tone] of `speechMillis` and then silence, as fast as they are taken.
  void speak(int speechMillis, int silenceMillis) throws Exception;

  /// How much of all the replies it has played or, if it does not simulate a speaker, received.
  long heardMillis();

  /// Whether it has yet to be told that a reply has played, in a dialect that says so.
  default boolean isInReply() {
    return false;
  }

  /// How often the server has told it that a reply was cut short.
  int interruptions();

  /// Hangs up, as this kind of client does. Repeats do nothing.
  @Override
  void close();
}
