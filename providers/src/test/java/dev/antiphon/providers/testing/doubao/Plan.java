package dev.antiphon.providers.testing.doubao;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/// The messages of one answer, in order, not yet sent.
final class Plan {
  enum Kind {
    BOUNDARY,
    /// Text or audio, of which some still arrives after an interruption.
    CONTENT,
    PAUSE
  }

  record Step(Kind kind, int millis, Runnable action) {}

  private final Session session;
  private final Deque<Step> steps = new ArrayDeque<>();
  private Runnable lateEnding = () -> {};

  Plan(Session session) {
    this.session = session;
  }

  void add(Runnable boundary) {
    steps.add(new Step(Kind.BOUNDARY, 0, boundary));
  }

  void addText(String text, Consumer<String> send) {
    Script.words(text)
        .forEach(word -> steps.add(new Step(Kind.CONTENT, 0, () -> send.accept(word))));
  }

  void addAudio(Answer answer) {
    int tone = session.toneFor(answer);
    if (answer.pauseMillis == Answer.UNSET) {
      addBlocks(tone, answer.millis, true);
      return;
    }
    addBlocks(tone, Math.min(answer.pauseMillis, answer.millis), false);
    steps.add(new Step(Kind.PAUSE, 0, () -> answer.atPause.accept(session)));
    addBlocks(tone, answer.millis - answer.pauseMillis, true);
  }

  /// What closes the answer if it is interrupted.
  void endLateWith(Runnable ending) {
    lateEnding = ending;
  }

  /// Sends the next message, and returns its step; null at the end or at a pause.
  Step advance() {
    Step step = steps.poll();
    if (step == null) {
      return null;
    }
    step.action().run();
    return step.kind() == Kind.PAUSE ? null : step;
  }

  boolean isFinished() {
    return steps.isEmpty();
  }

  /// Sends what was already on its way when the service noticed an interruption.
  void trailOff() {
    steps.stream()
        .filter(step -> step.kind() != Kind.PAUSE)
        .takeWhile(step -> step.kind() == Kind.CONTENT)
        .limit(3)
        .forEach(step -> step.action().run());
    lateEnding.run();
  }

  private void addBlocks(int tone, int millis, boolean ending) {
    for (int left = millis; left > 0; left -= Session.BLOCK_MILLIS) {
      int block = Math.min(left, Session.BLOCK_MILLIS);
      boolean last = ending && block == left;
      steps.add(new Step(Kind.CONTENT, block, () -> session.speak(tone, block, last)));
    }
  }
}
