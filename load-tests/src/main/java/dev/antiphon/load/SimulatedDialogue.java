package dev.antiphon.load;

import java.time.Duration;

/// The question that the simulators recognise, their reply, and how long that takes.
final class SimulatedDialogue {
  static final String QUESTION = "What will the weather be like in London tomorrow evening?";
  static final String REPLY =
      "Tomorrow will be mild and mostly dry. Take a light coat with you, just in case.";
  static final Duration REPLY_LENGTH = Duration.ofMillis(4_600);
  static final Duration PROVIDER_DELAY = Duration.ofMillis(100);

  /// With these, and with silence, the server tries whether a provider is back.
  static final String TRIAL_PROMPT = "Say hello in one word.";

  static final String TRIAL_SENTENCE = "Hello.";

  private SimulatedDialogue() {}

  /// How long a text takes to say. Only letters count, so the parts of [#REPLY] add up to its
  /// length wherever a server divides it.
  static Duration spoken(String text) {
    return REPLY_LENGTH.multipliedBy(letters(text)).dividedBy(letters(REPLY));
  }

  private static long letters(String text) {
    return text.codePoints().filter(Character::isLetterOrDigit).count();
  }
}
